package dev.penstock.internal.differential;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.parse.Parser;
import java.util.List;
import java.util.stream.IntStream;

/** The columns and the constants that random expressions are made of: NULLs, empty values, extremes and plain ones. */
final class Samples {
    /** Rows are numbered from 0 in the column {@code id}. */
    static final int ROWS = 6;

    private record Sample(String name, String type, List<String> values) {}

    /** A line is a column: its name, its type, and its value in each row. */
    private static final List<Sample> COLUMNS = """
            u8 | UInt8 | 0 | 1 | 255 | 7 | 2 | 100
            u16 | UInt16 | 0 | 65535 | 3 | 1000 | 1 | 256
            u32 | UInt32 | 0 | 4294967295 | 1700000000 | 5 | 86400 | 12
            u64 | UInt64 | 0 | 18446744073709551615 | 9007199254740993 | 3 | 1700000000123 | 64
            i8 | Int8 | 0 | -128 | 127 | -1 | 3 | -7
            i16 | Int16 | 0 | 32767 | -32768 | 2 | -300 | 10
            i32 | Int32 | 0 | -2147483648 | 2147483647 | -3 | 4 | 123456
            i64 | Int64 | 0 | 9223372036854775807 | -9223372036854775808 | 42 | -2 | -1234567890123
            f32 | Float32 | 0 | 0.1 | -2.5 | 16777216 | 3.5 | -0.25
            f64 | Float64 | 0 | -1234.5678 | 0.5 | 2.5 | 1e15 | 1e-7
            odd | Float64 | nan | inf | -inf | -0.0 | 1.7976931348623157e308 | 1.5
            dec | Decimal(9, 2) | 0 | -12.35 | 9999999.99 | 0.05 | 2.5 | -1
            wide | Decimal(38, 10) | 0 | 1234567890123456789.0123456789 | -0.0000000001 | 1.5 | -2.5 | 100
            widest | Decimal(76, 20) | 0 | 1234567890123456789012345678901234567890.0123456789 | -0.00000000000000000001 | 1.5 | -2.5 | 100
            flag | Bool | false | true | true | false | true | false
            s | String | '' | 'Hello, World' | '  pad\\t ' | 'żółć €😀' | 'a,b,,c' | 'a\\xFF\\0\\xC3'
            num | String | '' | '42' | '-7' | '3.25' | '300' | '1e3'
            stamp | String | '2024-02-29' | '2024-02-29 12:34:56' | '' | '1999-12-31T23:59:59Z' | '2023-07-01 00:00:00.125' | 'soon'
            url | String | '' | 'https://u:p@www.example.co.uk:8080/a/b.html?x=1&y=%20z#top' | 'example.com/p?x' | '//host' | 'http://10.0.0.1/' | '/only/path?a=b'
            json | String | '' | '{"a":1,"b":"x","c":[1,2.5,null],"d":{"a":true}}' | '[1,"2",{"a":-3}]' | '{"a":"7","b":null}' | '{"a":' | '{"a":1e3,"b":"\\\\u00e9"}'
            fixed | FixedString(4) | '' | 'ab' | 'abcd' | 'é' | '12' | 'A b'
            low | LowCardinality(String) | '' | 'GET' | 'get' | 'a' | 'GET' | 'b c'
            ns | Nullable(String) | NULL | '' | 'abc' | '12' | NULL | 'Ünï'
            ni | Nullable(Int32) | NULL | 0 | -3 | NULL | 10 | 2
            nf | Nullable(Float64) | 1.5 | NULL | 0 | -2.25 | NULL | 100
            en | Enum8('low' = 1, 'mid' = 5, 'high' = -9) | 'low' | 'mid' | 'high' | 'low' | 'mid' | 'high'
            uid | UUID | '00000000-0000-0000-0000-000000000000' | 'ffffffff-ffff-ffff-0000-000000000001' | '123e4567-e89b-42d3-a456-426614174000' | '00000000-0000-0001-8000-000000000000' | '9b2f6c1e-07aa-4c55-b1de-5d0c3e7f8a90' | '00000000-0000-0000-0000-000000000000'
            ip4 | IPv4 | '0.0.0.0' | '255.255.255.255' | '10.1.2.3' | '192.168.1.77' | '9.255.0.1' | '127.0.0.1'
            ip6 | IPv6 | '::' | '::ffff:10.1.2.3' | '2001:db8::1' | 'ffff::' | '::1' | 'fe80::1:2'
            d | Date | '1970-01-01' | '2149-06-06' | '2024-02-29' | '2021-01-03' | '2024-12-30' | '2023-03-31'
            d32 | Date32 | '1970-01-01' | '1900-01-01' | '2299-12-31' | '1969-12-31' | '2024-02-29' | '2000-01-31'
            dt | DateTime | '1970-01-01 00:00:00' | '2106-02-07 06:28:15' | '2024-02-29 23:59:59' | '2001-09-09 01:46:40' | '2038-01-19 03:14:08' | '2023-01-01 12:00:00'
            ny | DateTime('America/New_York') | '2024-03-10 01:59:59' | '2024-03-10 03:00:00' | '2024-11-03 01:30:00' | '2024-11-02 23:30:00' | '2000-01-01 00:00:00' | '2024-07-04 12:00:00'
            ms | DateTime64(3) | '1970-01-01 00:00:00.000' | '1999-12-31 23:59:59.999' | '2024-02-29 12:34:56.789' | '1950-06-01 00:00:00.250' | '2100-01-01 00:00:00.001' | '2024-06-01 00:00:00.050'
            nd | Nullable(DateTime) | NULL | '2024-01-31 10:00:00' | '2020-06-15 00:00:00' | NULL | '1999-01-01 00:00:01' | '2025-12-31 23:00:00'
            arr | Array(Int32) | [] | [1] | [3,1,2] | [5,5,-1,0] | [2147483647,-2147483648] | [0,0]
            tags | Array(String) | [] | [''] | ['b','a'] | ['x','y','x'] | ['it\\'s','é'] | ['a']
            narr | Array(Nullable(Int32)) | [] | [NULL] | [2,NULL,1] | [0,0] | [NULL,7,NULL] | [1]
            farr | Array(Float64) | [] | [0.5] | [2.5,-1.5] | [0,1,0] | [1e10,3] | [-0.25]
            grid | Array(Array(UInt8)) | [] | [[]] | [[1],[2,3]] | [[0]] | [[255],[]] | [[1],[1]]
            m | Map(String, Int32) | {} | {'a':1} | {'b':2,'a':-1} | {'':0} | {'a':1,'a':2} | {'x':7,'y':8}
            tup | Tuple(name String, n Int32) | ('',0) | ('a',1) | ('b',-2) | ('it\\'s',3) | ('a',0) | ('é',9)
            doc | JSON(n Int32) | '{}' | '{"a":1,"b":"x","n":5}' | '{"a":-2.5,"c":[1,2]}' | '{"a":7,"d":{"a":true}}' | '{"b":"2024-02-29","n":-1}' | '{"a":0,"c":[{"a":1}]}'
            dynum | Dynamic | NULL | toInt64(1) | toInt64(-300) | 2.5 | toUInt64(7) | toInt64(0)
            dytext | Dynamic | 'a,b' | NULL | '' | 'Hello' | '12x' | 'é'
            dyany | Dynamic | toInt64(3) | 'ab' | NULL | toDate('2024-02-29') | [toNullable(toInt64(1))] | true
            vanum | Variant(Int32) | NULL | toInt32(1) | toInt32(-3) | toInt32(300) | toInt32(0) | NULL
            vaany | Variant(Array(UInt8), String, UInt8) | 1 | 'ab' | NULL | [1,2] | '' | 0
            """.lines()
            .map(line -> List.of(line.split(" \\| ", -1)))
            .map(cells -> new Sample(cells.get(0), cells.get(1), cells.subList(2, cells.size())))
            .toList();

    static final List<String> CONSTANTS = List.of(
            "0",
            "1",
            "2",
            "3",
            "6",
            "10",
            "-1",
            "-2",
            "300",
            "0.5",
            "-2.5",
            "NULL",
            "true",
            "''",
            "'a'",
            "'b'",
            "','",
            "' '",
            "'x'",
            "'é'",
            "'lo'",
            "'12'",
            "'%o%'",
            "'_e%'",
            "'[a-z]+'",
            "'(\\\\w)(\\\\w)'",
            "'UTC'",
            "'Asia/Kolkata'",
            "'America/New_York'",
            "'day'",
            "'month'",
            "'hour'",
            "'second'",
            "'week'",
            "'%Y-%m-%d %H:%i:%S'",
            "'%e %b %j %a'",
            "'2024-02-29'",
            "'2024-02-29 12:00:00'",
            "'$.a'",
            "'Int32'",
            "'UInt8'",
            "'String'",
            "'Float64'",
            "'Nullable(Int64)'",
            "'Date'",
            "'DateTime'",
            "'Decimal(18, 4)'",
            "'Array(String)'",
            "[1, 2]",
            "['a', 'b']",
            "(1, 2)",
            "toIntervalDay(1)",
            "toIntervalMonth(1)",
            "toIntervalHour(5)",
            "toIntervalMinute(15)");

    static final List<String> LAMBDAS = List.of(
            "x -> x",
            "x -> x > 1",
            "x -> toString(x)",
            "x -> isNull(x)",
            "x -> x = 'a'",
            "x -> -x",
            "(x, y) -> x = y",
            "(x, y) -> y");

    private Samples() {}

    static List<Field> fields() {
        return COLUMNS.stream()
                .map(column -> new Field(column.name(), Parser.type(column.type())))
                .toList();
    }

    static List<String> createTable(String table) {
        String columns = COLUMNS.stream()
                .map(column -> column.name() + " " + column.type())
                .collect(joining(", "));
        String rows = IntStream.range(0, ROWS)
                .mapToObj(row -> COLUMNS.stream()
                        .map(column -> column.values().get(row))
                        .collect(joining(", ", "(" + row + ", ", ")")))
                .collect(joining(", "));
        return List.of(
                "CREATE TABLE " + table + " (id UInt8, " + columns + ") ENGINE = MergeTree ORDER BY id",
                "INSERT INTO " + table + " VALUES " + rows);
    }
}
