// Reads the system tables again and again while the tab is visible, and tells its listeners what they hold.

import {sum} from '../base/figures.js';
import {Counters} from '../pipeline/counters.js';
import {ErrorCode} from './http.js';
import {query} from './server.js';

const PAUSE_MILLIS = 2000;
const PATIENCE_MILLIS = 10_000;

/** A pipeline is in the first of these that any of its partitions is in. */
const STATES = ['blocked', 'waiting', 'retrying', 'awaiting_transaction', 'starting', 'awaiting_views', 'running'];

const listeners = [];
let countersByTable = new Map();
let letters = {size: '', counts: []};
let round = Promise.resolve();

/** `user` and `pipelines` are missing until the first answer. After a failure the rest is as it last was. */
export const present = {user: undefined, pipelines: undefined, tables: new Map(), letterCount: 0, failure: ''};

export const keyOf = (database, name) => JSON.stringify([database, name]);
export const isInner = name => name.startsWith('.inner_id.');
export const listen = listener => listeners.push(listener);

export function redraw() {
  for (const listener of listeners) {
    listener();
  }
}

export async function start() {
  if (!document.hidden || !present.pipelines) {
    await refresh();
  }
  setTimeout(start, PAUSE_MILLIS);
}

/** Rounds never overlap, so an older answer cannot replace a newer one. */
export function refresh() {
  round = round
    .then(async () => {
      const alarm = setTimeout(() => present.pipelines && tell('The server is slow to answer.'), PATIENCE_MILLIS);
      const failure = await read().then(
        () => '',
        error => error.message,
      );
      clearTimeout(alarm);
      tell(failure);
    })
    .catch(reportError);
  return round;
}

function tell(failure) {
  present.failure = failure;
  redraw();
}

/** Some system tables need a grant. A user who lacks it still gets the rest of the console. */
const ifGranted = statement =>
  query(statement).catch(error => (error.code === ErrorCode.ACCESS_DENIED ? undefined : Promise.reject(error)));

/** The user's settings are a long list, so they are read again only for another user or after an outage. */
async function readUser() {
  const [user] = await query('SELECT currentUser() AS name, currentDatabase() AS database');
  if (user.name === present.user?.name && present.failure === '') {
    return {...present.user, ...user};
  }
  const [{value}] = await query("SELECT value FROM system.settings WHERE name = 'readonly'");
  return {...user, isReadOnly: value !== '0'};
}

async function read() {
  const user = await readUser();
  const tableRows = await query(`
    SELECT database, name, uuid, engine, total_rows, total_bytes, as_select,
      dependencies_database, dependencies_table, target_database, target_table
    FROM system.tables WHERE database != 'system' OR name = 'dead_letter_queue' ORDER BY database, name`);
  const partitionRows = await ifGranted('SELECT * FROM system.kafka_consumers_info ORDER BY topic, partition');
  const streams = await query('SELECT * FROM system.kafka_tables ORDER BY database, table');
  const seconds = Date.now() / 1000;
  const tables = new Map(tableRows.map(table => [keyOf(table.database, table.name), table]));
  await countLetters(tables.get(keyOf('system', 'dead_letter_queue')));
  const partitions = Map.groupBy(partitionRows ?? [], row => keyOf(row.database, row.table));
  const pipelines = streams
    .filter(stream => tables.has(keyOf(stream.database, stream.table)))
    .map(stream => {
      const key = keyOf(stream.database, stream.table);
      const pipeline = describe(key, stream, tables.get(key), partitions.get(key) ?? [], seconds);
      return partitionRows || stream.is_stopped ? pipeline : {...pipeline, state: 'unknown'};
    });
  countersByTable = new Map(pipelines.map(pipeline => [pipeline.uuid, pipeline.counters]));
  Object.assign(present, {user, pipelines, tables, letterCount: sum(letters.counts, 'count')});
}

/** This alone reads stored rows, so it is done only when the queue's size has changed. */
async function countLetters(queue) {
  const size = `${queue?.total_rows} ${queue?.total_bytes}`;
  if (size !== letters.size) {
    const counts = await ifGranted(
      'SELECT database, table, table_uuid, count() AS count FROM system.dead_letter_queue GROUP BY ALL',
    );
    letters = {size, counts: counts ?? []};
  }
}

function describe(key, stream, table, partitions, seconds) {
  const lag = sum(partitions, 'lag');
  const counters = countersByTable.get(table.uuid) ?? new Counters();
  counters.add(seconds, stream);
  return {
    key,
    database: table.database,
    name: table.name,
    uuid: table.uuid,
    stream,
    partitions,
    counters,
    lag,
    lagSeconds: partitions.reduce((most, partition) => Math.max(most, partition.lag_seconds), 0),
    hasViews: table.dependencies_table.length > 0,
    letterCount: sum(
      letters.counts.filter(row => row.table_uuid === table.uuid || keyOf(row.database, row.table) === key),
      'count',
    ),
    state: stream.is_stopped
      ? 'stopped'
      : (STATES.find(state => partitions.some(partition => partition.state === state)) ?? 'idle'),
  };
}
