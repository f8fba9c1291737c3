"""Drives clickhouse-connect at its default settings. The arguments are the server's URL and an empty database."""

import sys
from datetime import date, datetime, timezone
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from uuid import UUID

import clickhouse_connect
from clickhouse_connect.driver.exceptions import DatabaseError

URL, DATABASE = sys.argv[1:]

NOON = datetime(2024, 2, 29, 12, 34, 56, tzinfo=timezone.utc)
COLUMNS = {
    "id": ("UInt32", 1),
    "tiny": ("Int8", -128),
    "big": ("UInt64", 2**64 - 1),
    "huge": ("Int256", -(2**200)),
    "single": ("Float32", 1.5),
    "ratio": ("Float64", 0.1),
    "flag": ("Bool", True),
    "name": ("String", "it's\té\n\\"),
    "code": ("FixedString(2)", b"ab"),
    "key": ("UUID", UUID("00112233-4455-6677-8899-aabbccddeeff")),
    "v4": ("IPv4", IPv4Address("10.0.0.1")),
    "v6": ("IPv6", IPv6Address("2001:db8::1")),
    "day": ("Date", date(2024, 2, 29)),
    "old": ("Date32", date(1901, 1, 1)),
    "at": ("DateTime('Europe/Oslo')", NOON),
    "precise": ("DateTime64(3, 'Asia/Tokyo')", NOON.replace(microsecond=789000)),
    "price": ("Decimal(18, 4)", Decimal("-12.3456")),
    "wealth": ("Decimal(38, 2)", Decimal("12345678901234567890123.45")),
    "side": ("Enum8('in' = 1, 'out' = 2)", "out"),
    "missing": ("Nullable(String)", None),
    "level": ("Nullable(Enum8('low' = 1))", None),
    "city": ("LowCardinality(String)", "Oslo"),
    "country": ("LowCardinality(Nullable(String))", None),
    "grid": ("Array(Array(Nullable(Int16)))", [[1, None], []]),
    "tags": ("Array(LowCardinality(String))", ["a", "", "a"]),
    "counts": ("Map(LowCardinality(String), UInt32)", {"a": 1, "b": 2}),
    "pair": ("Tuple(Int32, String)", (-1, "p")),
    "point": ("Tuple(x Int32, label String)", {"x": -1, "label": "p"}),
}
ROW = tuple(value for _, value in COLUMNS.values())


def expect(actual, expected):
    assert actual == expected, f"{actual!r} is not {expected!r}"


def connect(**options):
    return clickhouse_connect.get_client(dsn=URL, database=DATABASE, **options)


def round_trip(client):
    structure = ", ".join(f"{name} {kind}" for name, (kind, _) in COLUMNS.items())
    client.command(f"CREATE OR REPLACE TABLE t ({structure}) ENGINE = MergeTree ORDER BY id")
    expect(client.insert("t", [ROW]).written_rows, 1)
    result = client.query("SELECT * FROM t")
    expect(result.result_rows, [ROW])
    expect(result.column_names, tuple(COLUMNS))
    expect(client.query("SELECT id, city FROM t LIMIT 0").column_names, ("id", "city"))
    expect(client.query("SELECT id FROM t WHERE id = 2").result_rows, [])


def parameters(client):
    values = {"name": COLUMNS["name"][1], "at": NOON, "tags": ["a'b", "\\"], "none": None}
    on_server = "SELECT id, {tags:Array(String)}, {none:Nullable(Int8)} FROM t WHERE name = {name:String} AND at = {at:DateTime}"
    on_client = "SELECT id, %(tags)s, %(none)s FROM t WHERE name = %(name)s AND toDateTime(at, 'UTC') = %(at)s"
    for query in (on_server, on_client):
        expect(client.query(query, parameters=values).result_rows, [(1, ["a'b", "\\"], None)])


def many_blocks(client):
    rows = [(number, f"key {number % 300}") for number in range(200_000)]
    client.command("CREATE TABLE many (n UInt64, key LowCardinality(String)) ENGINE = MergeTree ORDER BY n")
    client.insert("many", rows, settings={"async_insert": 0})
    with client.query_rows_stream("SELECT * FROM many ORDER BY n") as stream:
        assert list(stream) == rows


def settings_and_sessions(client):
    expect(client.query("SELECT number FROM numbers(9)", settings={"limit": 2}).result_rows, [(0,), (1,)])
    client.command("SET offset = 8")
    expect(client.query("SELECT number FROM numbers(9)").result_rows, [(8,)])
    client.command("SET offset = 0")


def errors(client):
    for query, code in (("SELECT * FROM missing", 60), ("SELECT (1", 62)):
        try:
            client.query(query)
        except DatabaseError as error:
            assert f"code: {code}" in str(error) and "DB::Exception" in str(error), error
        else:
            raise AssertionError(f"{query} succeeded")


def long_insert(client):
    """An INSERT outlasts the client's read timeout, and fails only when its own time is up."""
    client.command("CREATE OR REPLACE TABLE slow (n UInt64) ENGINE = MergeTree ORDER BY n")
    hasty = connect(send_receive_timeout=2)
    # The client asks for progress by itself, but at most every 10 s.
    settings = {"http_headers_progress_interval_ms": 100, "max_execution_time": 4}
    try:
        hasty.command("INSERT INTO slow SELECT max(number * 3) FROM numbers(1000000000000000)", settings=settings)
    except DatabaseError as error:
        assert "TIMEOUT_EXCEEDED" in str(error), error
    else:
        raise AssertionError("The endless INSERT succeeded")
    summary = hasty.command("INSERT INTO slow SELECT max(number * 3) FROM numbers(200000000)", settings={**settings, "max_execution_time": 0})
    expect(summary.written_rows, 1)
    expect(client.command("SELECT count() FROM slow"), 1)


default = connect()
assert default.ping()
assert default.protocol_version > 0
for check in (round_trip, parameters, many_blocks, settings_and_sessions, errors, long_insert):
    check(default)
for compression in ("lz4", "zstd", "gzip", False):
    round_trip(connect(compress=compression))
parameters(connect(form_encode_query_params=True))
print("All checks passed")
