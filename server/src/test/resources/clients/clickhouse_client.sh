#!/usr/bin/env bash
# Drives Debian's clickhouse-client, which is release 18.16. The arguments are the server's port and an empty database.
set -euo pipefail
client=(clickhouse-client --host 127.0.0.1 --port "$1" --database "$2")

expect() {
  [[ $1 == "$2" ]] || { printf 'Line %s: got\n%s\nand not\n%s\n' "${BASH_LINENO[0]}" "$1" "$2"; exit 1; }
}

# The client exits with the lowest byte of the error's code.
code() {
  "${client[@]}" "$@" >/dev/null 2>&1 </dev/null && echo 0 || echo $?
}

"${client[@]}" -q "CREATE TABLE t (i8 Int8, i16 Int16, i32 Int32, i64 Int64, u8 UInt8, u16 UInt16, u32 UInt32, u64 UInt64,
  f32 Float32, f64 Float64, s String, code FixedString(2), key UUID, day Date, plain DateTime, at DateTime('Asia/Tokyo'),
  d32 Decimal(9, 2), d64 Decimal(18, 4), d128 Decimal(38, 2), e8 Enum8('a' = 1), e16 Enum16('b' = 410), missing Nullable(String),
  city LowCardinality(String), grid Array(Array(Nullable(Int16))), pair Tuple(Int32, String)) ENGINE = MergeTree ORDER BY i8"
row=$(printf '%s\t' -128 -32768 -2147483648 -9223372036854775808 255 65535 4294967295 18446744073709551615 1.5 0.1 'a\tb' ab \
  00112233-4455-6677-8899-aabbccddeeff 2024-02-29 '2024-02-29 12:34:56' '2024-02-29 21:34:56' 0.05 -12.3456 \
  12345678901234567890123.45 a b '\N' Oslo '[[1,NULL],[]]')"(-1,'p')"
for compression in --compression=0 --network_compression_method=lz4 --network_compression_method=zstd; do
  "${client[@]}" "$compression" -q 'INSERT INTO t FORMAT TSV' <<<"$row"
  expect "$("${client[@]}" "$compression" -q 'SELECT DISTINCT * FROM t')" "$row"
done

# Several blocks, each of several compressed pieces.
"${client[@]}" -q 'CREATE TABLE d (n UInt64, twice UInt64 DEFAULT n * 2) ENGINE = MergeTree ORDER BY n'
seq 300000 | "${client[@]}" --max_insert_block_size 200000 -q 'INSERT INTO d (n) FORMAT CSV'
expect "$("${client[@]}" -q 'SELECT twice FROM d ORDER BY n' | md5sum)" "$(seq 2 2 600000 | md5sum)"

# The client computes the default of a field that a row omits.
"${client[@]}" -q 'INSERT INTO d FORMAT JSONEachRow' <<<'{"n": 400000} {"n": 400001, "twice": 0}'
expect "$("${client[@]}" -q 'SELECT groupArray(twice) FROM (SELECT twice FROM d WHERE n > 300000 ORDER BY n)')" '[800000,0]'

expect "$("${client[@]}" --extremes 1 -q 'SELECT number % 2 AS k, count() FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k')" \
  $'0\t3\n1\t2\n\n0\t5\n\n0\t2\n1\t3'
expect "$(seq 3 | "${client[@]}" -q 'SELECT sum(twice) FROM d WHERE n IN ids' --external --file - --name ids --structure 'n UInt64')" 12

"${client[@]}" -q 'SELECT 1' >/dev/null
endless='SELECT sum(number) FROM numbers(1000000000000)'
expect "$(code -q 'SELECT * FROM nowhere')" 60
expect "$(code --max_result_rows 1 -q 'SELECT * FROM d')" $((396 % 256))
expect "$(code --user nobody --password guess -q 'SELECT 1')" $((516 % 256))

"${client[@]}" --query_id "$2" -q "$endless" </dev/null &
running="SELECT count() FROM system.processes WHERE query_id = '$2'"
until [[ $("${client[@]}" -q "$running") == 1 ]]; do sleep 0.05; done
kill -INT $!
wait $!
expect "$("${client[@]}" -q "$running")" 0

echo 'All checks passed'
