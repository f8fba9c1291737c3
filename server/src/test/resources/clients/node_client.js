// Drives @clickhouse/client at its default settings. The arguments are the server's URL and an empty database.
const assert = require('node:assert/strict')
const { createClient, ClickHouseError } = require('@clickhouse/client')

const [url, database] = process.argv.slice(2)

const columns = {
  id: ['UInt32', 1],
  tiny: ['Int8', -128],
  big: ['Int64', -9007199254740991],
  ratio: ['Float64', 0.1],
  flag: ['Bool', true],
  name: ['String', "it's\té\n\\"],
  code: ['FixedString(2)', 'ab'],
  key: ['UUID', '00112233-4455-6677-8899-aabbccddeeff'],
  v4: ['IPv4', '10.0.0.1'],
  v6: ['IPv6', '2001:db8::1'],
  day: ['Date', '2024-02-29'],
  old: ['Date32', '1901-01-01'],
  at: ['DateTime', '2024-02-29 12:34:56'],
  precise: ["DateTime64(3, 'Asia/Tokyo')", '2024-02-29 12:34:56.789'],
  price: ['Decimal(18, 4)', -12.3456],
  side: ["Enum8('in' = 1, 'out' = 2)", 'out'],
  missing: ['Nullable(String)', null],
  city: ['LowCardinality(String)', 'Oslo'],
  grid: ['Array(Array(Nullable(Int16)))', [[1, null], []]],
  counts: ['Map(String, UInt32)', { a: 1, b: 2 }],
  point: ['Tuple(x Int32, label String)', { x: -1, label: 'p' }],
}
const row = Object.fromEntries(Object.entries(columns).map(([name, [, value]]) => [name, value]))

async function select(client, query, query_params) {
  return (await client.query({ query, query_params, format: 'JSONEachRow' })).json()
}

async function roundTrip(client, table) {
  const structure = Object.entries(columns).map(([name, [type]]) => `${name} ${type}`)
  await client.command({ query: `CREATE TABLE ${table} (${structure}) ENGINE = MergeTree ORDER BY id` })
  const inserted = await client.insert({ table, values: [row], format: 'JSONEachRow' })
  assert.equal(inserted.summary.written_rows, '1')

  const result = await (await client.query({ query: `SELECT * FROM ${table}` })).json()
  assert.deepEqual(result.data, [row])
  assert.deepEqual(result.meta.map((column) => column.type), Object.values(columns).map(([type]) => type))
}

async function parameters(client) {
  const found = await select(
    client,
    `SELECT id, {none:Nullable(Int8)} AS none, {tags:Array(String)} AS tags, {counts:Map(String, UInt8)} AS counts
     FROM {table:Identifier} WHERE name = {name:String} AND at = {at:DateTime} AND flag = {flag:Bool}`,
    {
      table: 'plain',
      name: row.name,
      at: new Date('2024-02-29T12:34:56Z'),
      flag: true,
      none: null,
      tags: ["a'b", '\\'],
      counts: new Map([['k', 1]]),
    },
  )
  assert.deepEqual(found, [{ id: 1, none: null, tags: ["a'b", '\\'], counts: { k: 1 } }])
}

async function streaming(client) {
  const result = await client.query({ query: 'SELECT number FROM numbers(100000)', format: 'JSONEachRow' })
  let sum = 0
  for await (const rows of result.stream()) {
    rows.forEach((each) => (sum += each.json().number))
  }
  assert.equal(sum, 4999950000)
}

async function errors(client) {
  const failure = (code, type) => (error) => error instanceof ClickHouseError && error.code === code && error.type === type
  await assert.rejects(select(client, 'SELECT * FROM missing'), failure('60', 'UNKNOWN_TABLE'))
  await assert.rejects(client.command({ query: 'SELEC 1' }), failure('62', 'SYNTAX_ERROR'))
  // Once progress has been sent, the status is 200 and only a header tells of the failure.
  const slow = {
    query: 'SELECT max(number * 3) FROM numbers(1000000000000000)',
    clickhouse_settings: { send_progress_in_http_headers: 1, max_execution_time: 0.4 },
  }
  await assert.rejects(client.command(slow), failure('159', 'TIMEOUT_EXCEEDED'))
}

async function main() {
  const client = createClient({ url, database })
  const compressing = createClient({ url, database, compression: { request: true, response: true } })
  assert.equal((await client.ping()).success, true)
  await roundTrip(client, 'plain')
  await roundTrip(compressing, 'compressed')
  for (const each of [client, compressing]) {
    await parameters(each)
    await streaming(each)
    await errors(each)
    await each.close()
  }
  console.log('All checks passed')
}

main()
