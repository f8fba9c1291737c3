"""Drives clickhouse-driver over the native protocol. The arguments are the server's port and an empty database."""

import sys
import time
from datetime import date, datetime, timezone
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from uuid import UUID

from clickhouse_driver import Client
from clickhouse_driver.errors import ServerException

PORT, DATABASE = sys.argv[1:]

NOON = datetime(2024, 2, 29, 12, 34, 56, tzinfo=timezone.utc)
COLUMNS = {
    "id": ("UInt32", 1),
    **{f"i{bits}": (f"Int{bits}", -(2 ** (bits - 1))) for bits in (8, 16, 32, 64, 128, 256)},
    **{f"u{bits}": (f"UInt{bits}", 2**bits - 1) for bits in (8, 16, 64, 128, 256)},
    "single": ("Float32", 1.5),
    "ratio": ("Float64", 0.1),
    "flag": ("Bool", True),
    "name": ("String", "it's\té\n\\"),
    "code": ("FixedString(2)", "ab"),
    "key": ("UUID", UUID("00112233-4455-6677-8899-aabbccddeeff")),
    "v4": ("IPv4", IPv4Address("10.0.0.1")),
    "v6": ("IPv6", IPv6Address("2001:db8::1")),
    "day": ("Date", date(2024, 2, 29)),
    "old": ("Date32", date(1931, 1, 1)),
    "plain": ("DateTime", NOON.replace(tzinfo=None)),
    "at": ("DateTime('Europe/Oslo')", NOON),
    "precise": ("DateTime64(3, 'Asia/Tokyo')", NOON.replace(microsecond=789000)),
    "cents": ("Decimal(9, 2)", Decimal("0.05")),
    "price": ("Decimal(18, 4)", Decimal("-12.3456")),
    "wealth": ("Decimal(38, 2)", Decimal("12345678901234567890123.45")),
    "vast": ("Decimal(76, 2)", Decimal("-12345678901234567890123.45")),
    "side": ("Enum8('in' = 1, 'out' = 2)", "out"),
    "status": ("Enum16('gone' = 410)", "gone"),
    "missing": ("Nullable(String)", None),
    "city": ("LowCardinality(String)", "Oslo"),
    "country": ("LowCardinality(Nullable(String))", None),
    "grid": ("Array(Array(Nullable(Int16)))", [[1, None], []]),
    "tags": ("Array(LowCardinality(String))", ["a", "", "a"]),
    "counts": ("Map(String, UInt32)", {"a": 1, "b": 2}),
    "pair": ("Tuple(Int32, String)", (-1, "p")),
    "total": ("SimpleAggregateFunction(sum, UInt64)", 7),
}
ROW = tuple(value for _, value in COLUMNS.values())
ENDLESS = "SELECT sum(number) FROM numbers(1000000000000)"


def expect(actual, expected):
    assert actual == expected, f"{actual!r} is not {expected!r}"


def connect(**options):
    return Client("127.0.0.1", port=int(PORT), database=DATABASE, **options)


def expect_error(code, action):
    try:
        action()
    except ServerException as error:
        expect(error.code, code)
    else:
        raise AssertionError(f"There was no error {code}")


def round_trip(client):
    structure = ", ".join(f"{name} {kind}" for name, (kind, _) in COLUMNS.items())
    client.execute(f"CREATE TABLE t ({structure}) ENGINE = MergeTree ORDER BY id")
    expect(client.execute("INSERT INTO t VALUES", [ROW]), 1)
    rows, columns = client.execute("SELECT * FROM t", with_column_types=True)
    expect(rows, [ROW])
    expect(columns, [(name, kind) for name, (kind, _) in COLUMNS.items()])
    expect(client.execute("SELECT id FROM t LIMIT 0", with_column_types=True), ([], [("id", "UInt32")]))
    expect(client.execute("SELECT NULL, [], toIntervalDay(2)"), [(None, [], 2)])


def inserts(client):
    client.execute("CREATE TABLE d (n UInt32, twice UInt64 DEFAULT n * 2, s String) ENGINE = MergeTree ORDER BY n")
    rows = ((n, "x" * (n % 50)) for n in range(20000))
    client.execute("INSERT INTO d (n, s) VALUES", rows, settings={"insert_block_size": 6000})
    client.execute("INSERT INTO d VALUES (20000, 1, 'in the text')")
    client.execute("INSERT INTO d (n) SELECT 2 * x FROM input('x UInt16') FORMAT Native", [(15000,)])
    expect(client.execute("SELECT count(), sum(twice), max(length(s)) FROM d"), [(20002, 19999 * 20000 + 60001, 49)])
    expect(client.last_query.profile_info.rows, 1)
    expect(client.last_query.progress.rows, 20002)


def settings_and_session(client):
    expect(client.execute("SELECT number FROM numbers(5)", settings={"limit": 1, "of_a_later_release": 1}), [(0,)])
    expect_error(115, lambda: connect(settings_is_important=True).execute("SELECT 1", settings={"nonsense": 1}))
    client.execute("CREATE TEMPORARY TABLE mine (n UInt8)")
    client.execute("INSERT INTO mine VALUES", [(3,)])
    expect(client.execute("SELECT n FROM mine"), [(3,)])
    expect_error(60, lambda: connect().execute("SELECT n FROM mine"))


def totals_and_extremes(client):
    query = "SELECT number % 2 AS k, count() FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k"
    expect(client.execute(query, settings={"extremes": 1}), [(0, 3), (1, 2), (0, 5), (0, 2), (1, 3)])


def external_tables(client):
    tables = [
        {"name": "ids", "structure": [("id", "UInt32")], "data": [{"id": 1}, {"id": 9}]},
        {"name": "none", "structure": [("s", "String")], "data": []},
    ]
    query = "SELECT id, (SELECT count() FROM none), (SELECT max(id) FROM ids) FROM t WHERE id IN ids"
    expect(client.execute(query, external_tables=tables), [(1, 0, 9)])
    expect_error(60, lambda: client.execute("SELECT * FROM ids"))


def errors(client):
    expect_error(62, lambda: client.execute("SELEC 1"))
    expect_error(60, lambda: client.execute("INSERT INTO nowhere VALUES", [(1,)]))
    expect_error(395, lambda: client.execute("SELECT throwIf(number = 300000) FROM numbers(400000)"))
    expect_error(516, lambda: connect(user="nobody", password="guess").execute("SELECT 1"))
    client.execute("CREATE TABLE c (n UInt8, CONSTRAINT small CHECK n < 5) ENGINE = MergeTree ORDER BY n")
    expect_error(469, lambda: client.execute("INSERT INTO c VALUES", [(1,), (7,)]))
    expect(client.execute("SELECT count() FROM c"), [(0,)])


def cancel(client):
    progress = client.execute_with_progress(ENDLESS, query_id=DATABASE)
    next(progress)
    expect(client.cancel(), [])
    expect(client.execute(f"SELECT count() FROM system.processes WHERE query_id = '{DATABASE}'"), [(0,)])


def disconnect(client):
    leaving = connect()
    next(leaving.execute_with_progress(ENDLESS, query_id=DATABASE))
    leaving.disconnect()
    while client.execute(f"SELECT 1 FROM system.processes WHERE query_id = '{DATABASE}'"):
        time.sleep(0.05)


shared = connect()
for check in (round_trip, inserts, settings_and_session, totals_and_extremes, external_tables, errors, cancel, disconnect):
    check(shared)
print("All checks passed")
