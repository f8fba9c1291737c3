// The server's names, for completion. They are fetched when first needed.

import {keyOf} from '../client/monitor.js';
import {query} from '../client/server.js';

const MOST_NAMES = 100_000;
const TRUSTED_MILLIS = 60_000;

let cached;

/** Resolves to `{tables, functions, types, columnsOf(table)}`, whose lists are empty while the server does not answer. */
export function catalog() {
  if (!cached || cached.expiry < Date.now()) {
    cached = {names: fetchNames(), expiry: Date.now() + TRUSTED_MILLIS};
  }
  return cached.names;
}

/** For when a statement may have changed the names. */
export function forgetCatalog() {
  cached = undefined;
}

async function fetchNames() {
  const [tables, columns, functions, types] = await Promise.all(
    [
      "SELECT database, name, engine FROM system.tables WHERE NOT startsWith(name, '.inner_id.')",
      'SELECT database, table, name, type FROM system.columns',
      'SELECT name FROM system.functions',
      'SELECT name FROM system.data_type_families',
    ].map(statement =>
      query(`${statement} LIMIT ${MOST_NAMES}`).catch(() => {
        forgetCatalog();
        return [];
      }),
    ),
  );
  const columnsByTable = Map.groupBy(columns, ({database, table}) => keyOf(database, table));
  return {tables, functions, types, columnsOf: ({database, name}) => columnsByTable.get(keyOf(database, name)) ?? []};
}
