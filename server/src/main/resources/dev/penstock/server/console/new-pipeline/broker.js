// Asks the server about a broker's topics and messages. Nothing here creates anything, or joins a consumer group.

import {quoteName, quoteString} from '../base/quoting.js';
import {query} from '../client/server.js';
import {assignment, clientSettings, formatSettings, registrySettings} from './connection.js';
import {messageColumns, partitionKey, sortingKey, sourceOf, storedColumns} from './draft.js';
import {textsOf} from './pieces.js';

const SHOWN_MESSAGES = 10;
const SHOWN_ROWS = 6;

/** A column of one of these names would hide what the preview needs to know of a message. */
const RESERVED = ['_error', '_raw_message', '_partition', '_offset'];

const MESSAGE = `_partition, _offset, _error,
  isValidUTF8(_raw_message) AND position(_raw_message, '\\0') = 0 AS _is_text,
  if(_is_text, substring(_raw_message, 1, 600), hex(substring(_raw_message, 1, 100))) AS _excerpt`;

function call(name, connection, ...values) {
  const cluster = connection.collection ? quoteName(connection.collection) : quoteString(connection.brokers);
  return `${name}(${[cluster, ...values.map(quoteString), ...clientSettings(connection).map(assignment)].join(', ')})`;
}

function settings({connection}, format) {
  const all = [...registrySettings(connection), ...formatSettings(format)];
  return all.length > 0 ? `SETTINGS ${all.map(assignment).join(', ')}` : '';
}

function sample(draft, format, columns) {
  const structure = columns.map(({source, type}) => `${quoteName(source)} ${type}`).join(', ');
  return call('kafkaSample', draft.connection, draft.topic, format, structure || 'auto');
}

const isPreviewed = column => !RESERVED.includes(column.source);

export const listTopics = connection => query(`SELECT * FROM ${call('kafkaTopics', connection)} ORDER BY name`);

/** Returns `{format, columns}`. The format may be 'auto'. */
export async function infer(draft, given) {
  const detect = () => query(`SELECT _format FROM ${sample(draft, given, [])} LIMIT 1 ${settings(draft, given)}`);
  const format = given === 'auto' ? (await detect())[0]._format : given;
  return {format, columns: await query(`DESCRIBE ${sample(draft, format, [])} ${settings(draft, format)}`)};
}

/** The newest messages of the sample. Each has the text of its `fields`, if it decodes into the inferred columns. */
export async function newestMessages(draft, {format, columns} = {format: 'RawBLOB', columns: []}) {
  const own = columns.map(({name, type}) => ({source: name, type})).filter(isPreviewed);
  const rows = await query(`
    SELECT ${MESSAGE}, toString(_key) AS _key_text, toString(_timestamp) AS _time, ${textsOf(own.map(sourceOf))}
    FROM ${sample(draft, format, own)}
    ORDER BY _timestamp DESC, _offset DESC LIMIT 1 BY _partition, _offset LIMIT ${SHOWN_MESSAGES}
    ${settings(draft, format)}`);
  return rows.map(row => ({...row, fields: row._error ? [] : own.map(({source}, i) => [source, row._cells[i]])}));
}

/** How the sample would be stored: its first good rows in the order of the key, and its first bad messages. */
export async function preview(draft) {
  const columns = storedColumns(draft).filter(isPreviewed);
  const names = columns.map(column => column.name);
  const partition = partitionKey(draft, sourceOf);
  const rows = await query(`
    SELECT ${MESSAGE}, ${textsOf(columns.map(sourceOf))}, toString(${partition || "''"}) AS _table_partition,
      count() OVER (PARTITION BY _error = '') AS _total,
      uniqExact(_table_partition) OVER (PARTITION BY _error = '') AS _partition_count
    FROM ${sample(draft, draft.format, messageColumns(draft).filter(isPreviewed))}
    ORDER BY ${[...sortingKey(draft).map(sourceOf), '_partition', '_offset'].join(', ')}
    LIMIT ${SHOWN_ROWS} BY _error = '' ${settings(draft, draft.format)}`);
  return {
    names,
    isPartitioned: Boolean(partition),
    good: rows.filter(row => row._error === ''),
    bad: rows.filter(row => row._error !== ''),
  };
}
