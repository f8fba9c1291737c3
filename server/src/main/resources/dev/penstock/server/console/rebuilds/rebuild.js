// Starts a rebuild, without waiting for its end.

import {quoteTable} from '../base/quoting.js';
import {pause} from '../base/time.js';
import {command, query} from '../client/server.js';

const PAUSE_MILLIS = 500;

const STARTED = `SELECT query_id FROM system.replays
  WHERE kind = 'REBUILD' AND database = {database:String} AND table = {name:String}`;

/**
 * Resolves to true if the rebuild is already over, and to false once it is under way. From then on the server needs no
 * client, and system.replays tells how it ends. A refusal is thrown.
 */
export async function startRebuild({database, name}) {
  const count = async () => (await query(STARTED, {database, name})).length;
  const before = await count();
  const ended = command(`SYSTEM REBUILD TABLE ${quoteTable({database, name})}`).then(() => true);

  for (;;) {
    if (await Promise.race([ended, pause(PAUSE_MILLIS)])) {
      return true;
    }
    if ((await count()) > before) {
      return false;
    }
  }
}
