// What the user has chosen so far. It holds passwords, so it lives in this page's memory and nowhere else.

import {quoteName} from '../base/quoting.js';
import {present} from '../client/monitor.js';

const LONGEST_NAME = 180;
const ID = /(^|_)(id|uuid|key|ID|UUID|KEY)$|[a-z]I[dD]$/;

/** What Kafka knows of each message. None is stored unless it is chosen. */
const METADATA = [
  {label: 'Timestamp', name: 'kafka_time', type: 'DateTime64(3)', expression: 'assumeNotNull(_timestamp_ms)'},
  {label: 'Key', name: 'kafka_key', type: 'String', expression: '_key'},
  {label: 'Partition', name: 'kafka_partition', type: 'UInt64', expression: '_partition'},
  {label: 'Offset', name: 'kafka_offset', type: 'UInt64', expression: '_offset'},
];

export const newDraft = () => ({
  connection: {
    collection: '',
    brokers: '',
    protocol: '',
    mechanism: 'SCRAM-SHA-512',
    user: '',
    password: '',
    authority: '',
    certificate: '',
    privateKey: '',
    registry: '',
    registryUser: '',
    registryPassword: '',
  },
  topics: [],
  topic: '',
  format: '',

  /** Each is `{name, type, isStored}`, with the `source` key in the messages or the `expression` of metadata. */
  columns: [],
  key: [],
  partitioning: undefined,
  database: present.user.database,
  name: '',
  group: '',
  start: 'earliest',
  errorMode: 'dead_letter_queue',
  cluster: undefined,
});

export function chooseTopic(draft, topic) {
  const name = topic.replace(/\W+/g, '_').slice(0, LONGEST_NAME);
  // A group remembers its offsets, so one that an earlier pipeline has used would skip that pipeline's messages.
  const suffix = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
  Object.assign(draft, {topic, name, group: `penstock_${name}_${suffix}`, format: '', columns: []});
}

/** Takes the inferred columns, and guesses the key: events are mostly asked for by time, and other rows by an id. */
export function adoptColumns(draft, inferred) {
  const own = inferred.map(({name, type}) => ({
    source: name,
    // Arrays with a dot in their names would be one Nested structure, and need equal lengths.
    name: type.startsWith('Array(') ? name.replaceAll('.', '_') : name,
    type,
    isStored: true,
  }));
  const metadata = METADATA.map(column => ({...column, isStored: false}));
  const key = own.find(isTime) ?? own.find(column => canSortBy(column) && ID.test(column.name)) ?? metadata[0];
  key.isStored = true;
  Object.assign(draft, {columns: [...own, ...metadata], key: [key], partitioning: undefined});
}

export const isTime = ({type, isStored}) => isStored && /^\s*Date/.test(type);
export const canSortBy = ({type, isStored}) =>
  isStored && !/\b(Nullable|Array|Map|Tuple|JSON|Dynamic|Variant)\b/.test(type);

export const storedColumns = draft => draft.columns.filter(column => column.isStored);
export const messageColumns = draft => draft.columns.filter(column => column.source !== undefined);
export const sortingKey = draft => draft.key.filter(canSortBy);

/** The expression of PARTITION BY, if there is one. `spell(column)` gives a column's SQL. */
export const partitionKey = ({partitioning}, spell) =>
  partitioning && isTime(partitioning.column) && `${partitioning.function}(${spell(partitioning.column)})`;

export const sourceOf = column => column.expression ?? quoteName(column.source);

/** What the server would refuse only when the tables are created. */
export function mistakeIn(draft) {
  const names = storedColumns(draft).map(column => column.name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (names.length === 0 || names.includes('')) {
    return 'Store at least one column, and give each a name.';
  }
  return repeated === undefined ? '' : `Two columns are named ${repeated}.`;
}
