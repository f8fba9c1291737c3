// Runs the editor's statements in one session, so that USE and SET last, also through a reload.

import {tabStorage} from '../base/storage.js';
import {pause} from '../base/time.js';
import {ErrorCode} from '../client/http.js';
import {present} from '../client/monitor.js';
import {query, randomId, send} from '../client/server.js';
import {readResult, TABLE_FORMAT} from './response.js';

const LOCKED_ATTEMPTS = 25;
const LOCKED_PAUSE_MILLIS = 200;

/** Only a session that `hasState` is missed when it ends. */
let session = tabStorage.get('session') ?? {id: randomId(), hasState: false};

export const currentDatabase = () => session.database ?? present.user?.database;

/** `words` are the statement's first few, in capitals. The options are those of the request. */
export async function run({text, words}, options) {
  const result = await readResult(await begin(text, options));
  if (words[0] === 'SET' || words.includes('TEMPORARY')) {
    remember({...session, hasState: true});
  } else if (words[0] === 'USE') {
    remember({id: session.id, hasState: true});
    const [{name}] = await query('SELECT currentDatabase() AS name', {}, sessionOptions());
    remember({...session, database: name});
  }
  return result;
}

function remember(changed) {
  session = changed;
  tabStorage.set('session', session);
}

const sessionOptions = () => ({session_id: session.id, session_timeout: 3600, session_check: Number(session.hasState)});

async function begin(text, options) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send(text, {default_format: TABLE_FORMAT, ...sessionOptions(), ...options});
    } catch (error) {
      if (error.code === ErrorCode.SESSION_NOT_FOUND) {
        remember({id: session.id, hasState: false});
        throw new Error(
          'The session has ended, so USE, SET and temporary tables no longer hold. Nothing was run. ' +
            'Run it again to start a new session.',
        );
      }
      // A query whose result was cut short holds the session until it notices.
      if (error.code !== ErrorCode.SESSION_IS_LOCKED || attempt === LOCKED_ATTEMPTS) {
        throw error;
      }
      await pause(LOCKED_PAUSE_MILLIS);
    }
  }
}
