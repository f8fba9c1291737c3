// The three statements that make a draft's pipeline.

import {onCluster, quoteName, quoteTable} from '../base/quoting.js';
import {assignment, clientSettings, formatSettings, registrySettings} from './connection.js';
import {messageColumns, partitionKey, sortingKey, storedColumns} from './draft.js';

export const tablesOf = ({database, name}) => ({
  target: {database, name},
  queue: {database, name: `${name}_queue`},
  view: {database, name: `${name}_load`},
});

const lines = items => items.map(item => `    ${item}`).join(',\n');
const nameOf = column => quoteName(column.name);

/** With `hides`, they have no secrets, and are for showing. */
export const statementsOf = (draft, hides) => [target(draft), queue(draft, hides), view(draft)];

/** One statement, so that the server makes all three or none, whatever becomes of this page. */
export const creation = draft => statementsOf(draft, false).join('\nPARALLEL WITH\n');

function target(draft) {
  const partition = partitionKey(draft, nameOf);
  const key = sortingKey(draft).map(nameOf);
  return [
    `CREATE TABLE ${quoteTable(tablesOf(draft).target)}${onCluster(draft.cluster)} (`,
    lines(storedColumns(draft).map(column => `${nameOf(column)} ${column.type}`)),
    `) ENGINE = ${draft.cluster ? 'ReplicatedMergeTree' : 'MergeTree'}`,
    ...(partition ? [`PARTITION BY ${partition}`] : []),
    `ORDER BY ${key.length > 0 ? `(${key.join(', ')})` : 'tuple()'}`,
  ].join('\n');
}

/** It has the columns that are not stored too, so that they keep their places in CSV and are no unknown keys. */
function queue(draft, hides) {
  const {connection, format} = draft;
  const settings = [
    ...(connection.collection ? [] : [['kafka_broker_list', connection.brokers]]),
    ['kafka_topic_list', draft.topic],
    ['kafka_group_name', draft.group],
    ['kafka_format', format],
    ['kafka_auto_offset_reset', draft.start],
    ['kafka_handle_error_mode', draft.errorMode],
    ...clientSettings(connection, hides),
    ...(format.endsWith('Confluent') ? registrySettings(connection, hides) : []),
    ...formatSettings(format),
  ];
  return [
    `CREATE TABLE ${quoteTable(tablesOf(draft).queue)}${onCluster(draft.cluster)} (`,
    lines(messageColumns(draft).map(column => `${quoteName(column.source)} ${column.type}`)),
    `) ENGINE = Kafka${connection.collection && `(${quoteName(connection.collection)})`} SETTINGS`,
    lines(settings.map(assignment)),
  ].join('\n');
}

function view(draft) {
  const tables = tablesOf(draft);
  // A renamed column is read through its table, since another column may have taken its old name.
  const selected = ({source, expression, name}) =>
    source === name
      ? quoteName(name)
      : `${expression ?? `${quoteName(tables.queue.name)}.${quoteName(source)}`} AS ${quoteName(name)}`;
  return [
    `CREATE MATERIALIZED VIEW ${quoteTable(tables.view)}${onCluster(draft.cluster)} TO ${quoteTable(tables.target)} AS`,
    'SELECT',
    lines(storedColumns(draft).map(selected)),
    `FROM ${quoteTable(tables.queue)}`,
  ].join('\n');
}
