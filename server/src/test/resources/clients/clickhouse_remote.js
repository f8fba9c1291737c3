// Has ClickHouse itself, as chDB, call the server through remote().
// The arguments are the port of the native protocol, an empty database, and the URL of HTTP.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { Session } = require('chdb');

const [port, database, url] = process.argv.slice(2);

const COLUMNS = {
  ...Object.fromEntries([8, 16, 32, 64, 128, 256].flatMap((bits) => [
    [`Int${bits}`, `-bitShiftLeft(toInt${bits}(1), ${bits - 2}) - number`],
    [`UInt${bits}`, `bitNot(toUInt${bits}(number))`],
  ])),
  Float32: 'number / 4',
  Float64: 'if(number = 1, nan, number / 10)',
  Bool: 'number % 2',
  String: "concat('é\\xFF\\0', toString(number))",
  'FixedString(3)': 'toString(number)',
  UUID: "concat('00112233-4455-6677-8899-aabbccddeef', toString(number))",
  IPv4: "'10.0.0.1'",
  IPv6: "'2001:db8::1'",
  Date: 'number',
  Date32: "'1901-01-01'",
  DateTime: '1700000000 + number',
  "DateTime('Europe/Oslo')": '1700000000',
  "DateTime64(9, 'Asia/Tokyo')": "'2024-02-29 12:34:56.123456789'",
  'Decimal(9, 2)': "'0.05'",
  'Decimal(18, 4)': "'-12.3456'",
  'Decimal(38, 2)': "'12345678901234567890123.45'",
  'Decimal(76, 2)': "'-1234567890123456789012345678901234567890123.45'",
  "Enum8('in' = 1, 'out' = 2)": "'out'",
  "Enum16('gone' = 410)": "'gone'",
  'Nullable(String)': "if(number = 1, NULL, 'x')",
  'LowCardinality(String)': 'toString(number % 2)',
  'LowCardinality(Nullable(String))': "if(number = 1, NULL, 'x')",
  'Array(Array(Nullable(Int16)))': '[[number, NULL], []]',
  'Array(LowCardinality(String))': "['a', '', 'a']",
  'Map(LowCardinality(String), UInt32)': "map('a', number)",
  'Tuple(Int32, String)': "(-1, 'p')",
  'Tuple(x Int32, label String)': "(number, 'p')",
  'SimpleAggregateFunction(sum, UInt64)': 'number',
  'AggregateFunction(uniq, UInt64)': "arrayReduce('uniqState', range(number + 1))",
};

const directory = fs.mkdtempSync(path.join(os.tmpdir(), 'chdb-'));
const session = new Session(directory);
const clickHouse = (query) => session.query(query, 'TabSeparated').trimEnd();
const remote = (table) => `remote('127.0.0.1:${port}', '${database}', '${table}')`;

/** remote() can send no DDL, so that goes over HTTP. */
async function penstock(statement) {
  const response = await fetch(`${url}/?database=${database}`, { method: 'POST', body: statement });
  const text = await response.text();
  assert.ok(response.ok, text);
  return text.trimEnd();
}

async function roundTrip() {
  const structure = Object.keys(COLUMNS).map((type, i) => `c${i} ${type}`).join(', ');
  const table = `TABLE t (id UInt8, ${structure}) ENGINE = MergeTree ORDER BY id`;
  await penstock(`CREATE ${table}`);
  clickHouse(`CREATE ${table}`);
  clickHouse(`INSERT INTO t SELECT number, ${Object.values(COLUMNS).join(', ')} FROM numbers(3)`);
  const rows = (source) => clickHouse(`SELECT hex(formatRow('RowBinary', *)), toTypeName(tuple(*)) FROM (SELECT * FROM ${source} ORDER BY id LIMIT 9)`);
  for (const method of ['LZ4', 'ZSTD']) {
    clickHouse(`SET network_compression_method = '${method}'`);
    await penstock('TRUNCATE TABLE t');
    clickHouse(`INSERT INTO FUNCTION ${remote('t')} SELECT * FROM t`);
    assert.equal(rows(remote('t')), rows('t'));
  }
}

/** These are compared as text, since the bytes of a document depend on which of its paths have columns. */
async function dynamicValues() {
  const table = 'TABLE loose (id UInt8, j JSON(id UInt32), d Dynamic, v Variant(String, Array(UInt8))) ENGINE = MergeTree ORDER BY id';
  await penstock(`CREATE ${table}`);
  clickHouse(`CREATE ${table}`);
  clickHouse(`INSERT INTO loose VALUES (1, '{"id": 1, "a": {"b": [1, 2]}, "s": "x"}', 42, [7]), (2, '{"s": 1.5}', 'x', 'y'), (3, '{}', NULL, NULL)`);
  clickHouse(`INSERT INTO FUNCTION ${remote('loose')} SELECT * FROM loose`);
  const rows = (source) => clickHouse(`SELECT *, dynamicType(d), JSONAllPathsWithTypes(j) FROM (SELECT * FROM ${source} ORDER BY id LIMIT 9)`);
  assert.equal(rows(remote('loose')), rows('loose'));
}

async function sparseColumns() {
  const table = 'TABLE sparse (n UInt64, rare UInt64, s String) ENGINE = MergeTree ORDER BY n';
  await penstock(`CREATE ${table}`);
  clickHouse(`CREATE ${table}`);
  clickHouse("INSERT INTO sparse SELECT number, if(number % 1000 = 0, number, 0), if(number = 7, 'x', '') FROM numbers(100000)");
  assert.equal(clickHouse("SELECT serialization_kind FROM system.parts_columns WHERE table = 'sparse' AND column = 'rare'"), 'Sparse');
  clickHouse(`INSERT INTO FUNCTION ${remote('sparse')} SELECT * FROM sparse`);
  assert.equal(await penstock('SELECT count(), sum(rare), max(s) FROM sparse'), '100000\t4950000\tx');
}

/** ClickHouse rewrites each of these, and has the server compute it. */
function queries() {
  for (const query of [
    'SELECT count() FROM $',
    "SELECT n % 3 AS k, sum(rare), uniqExact(s), avg(n) FROM $ WHERE s != 'y' AND n > 1 + 1 GROUP BY k WITH TOTALS HAVING count() > 0 ORDER BY k DESC",
    'SELECT n, toDate(n), [n, 1], (n, s) FROM $ WHERE n IN (1, 7) OR n BETWEEN 10 AND 11 ORDER BY n LIMIT 3 SETTINGS extremes = 1',
    'SELECT sum(n) FROM $ WHERE n GLOBAL IN (SELECT number FROM numbers(10))',
    'SELECT n FROM $ WHERE n = (SELECT 7)',
  ]) {
    assert.equal(clickHouse(query.replace('$', remote('sparse'))), clickHouse(query.replace('$', 'sparse')), query);
  }
}

function errors() {
  assert.throws(() => clickHouse(`SELECT * FROM ${remote('nowhere')}`), /Code: 60\./);
  assert.throws(() => clickHouse(`SELECT throwIf(n = 7) FROM ${remote('sparse')}`), /Code: 395\..*Received from/s);
  assert.throws(() => clickHouse(`SELECT 1 FROM remote('127.0.0.1:${port}', '${database}', 't', 'nobody', 'guess')`), /Code: 516\./);
}

/** ClickHouse cancels the rest of a result once it has the rows that it needs. */
async function cancel() {
  await penstock('CREATE VIEW endless AS SELECT number FROM numbers(1000000000000)');
  assert.equal(clickHouse(`SELECT count() FROM (SELECT * FROM (SELECT * FROM ${remote('endless')}) WHERE rowNumberInAllBlocks() >= 0 LIMIT 5)`), '5');
  while (await penstock(`SELECT 1 FROM system.processes WHERE query LIKE '%${database}%endless%' AND query NOT LIKE '%processes%'`));
}

(async () => {
  try {
    for (const check of [roundTrip, dynamicValues, sparseColumns, queries, errors, cancel]) await check();
    console.log('All checks passed');
  } finally {
    session.close();
    fs.rmSync(directory, { recursive: true, force: true });
  }
})();
