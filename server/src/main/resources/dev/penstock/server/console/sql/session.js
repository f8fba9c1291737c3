// Runs the editor's statements in one session, so that USE and SET last, and reads as much of a result as a page can show.

import {ServerError} from '../client/http.js';
import {query, send} from '../client/server.js';

export const MOST_ROWS = 10_000;

const MOST_CHARACTERS = 8 << 20;
const FORMAT = 'JSONCompactStringsEachRowWithNamesAndTypes';
const SESSION_NOT_FOUND = 372;
const SESSION_IS_LOCKED = 373;
const LOCKED_ATTEMPTS = 25;
const PAUSE_MILLIS = 200;

const randomId = () =>
  'console-' + [...crypto.getRandomValues(new Uint32Array(4))].map(part => part.toString(16)).join('');

const pause = () => new Promise(resolve => setTimeout(resolve, PAUSE_MILLIS));

const sessionId = randomId();
let isOpen = false;
let runningId;

/** Returns `{names, types, rows}` for a table, `{text}` for a FORMAT of the statement's own, and else `{writtenRows}`. */
export async function run(statement) {
  runningId = randomId();
  try {
    return await resultOf(await begin(statement));
  } finally {
    runningId = undefined;
  }
}

/**
 * Hanging up would not stop a statement that writes, and would hide whether it had committed. So it is killed, and gives
 * its own answer. A kill can arrive before the statement does, and is therefore repeated.
 */
export async function cancel() {
  for (const id = runningId; id && id === runningId; await pause()) {
    await query('KILL QUERY WHERE query_id = {id:String}', {id});
  }
}

async function resultOf(response) {
  isOpen = true;
  const isTable = response.headers.get('X-ClickHouse-Format') === FORMAT;
  const {text, isCut} = await read(response);
  if (text === '') {
    return {writtenRows: Number(JSON.parse(response.headers.get('X-ClickHouse-Summary'))?.written_rows ?? 0)};
  }
  if (!isTable) {
    return {text, isCut};
  }
  const [names, types, ...rows] = text
    .split('\n')
    .slice(0, -1)
    .filter(line => line)
    .map(line => JSON.parse(line));
  return {names, types, rows: rows.slice(0, MOST_ROWS), isCut: isCut || rows.length > MOST_ROWS};
}

async function begin(statement) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send(statement, {
        default_format: FORMAT,
        query_id: runningId,
        session_id: sessionId,
        session_timeout: 3600,
        session_check: Number(isOpen),
      });
    } catch (error) {
      if (error.code === SESSION_NOT_FOUND) {
        isOpen = false;
        throw new Error(
          'The session has ended, so USE and SET no longer hold. Nothing was run. Run it again to start a new one.',
        );
      }
      // A query whose result was cut short holds the session until it notices.
      if (error.code !== SESSION_IS_LOCKED || attempt === LOCKED_ATTEMPTS) {
        throw error;
      }
      await pause();
    }
  }
}

async function read(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  let lines = 0;
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      text += piece.value;
      lines += piece.value.split('\n').length - 1;
      if (lines > MOST_ROWS + 2 || text.length > MOST_CHARACTERS) {
        await reader.cancel();
        return {text: failIfMarked(text, response), isCut: true};
      }
    }
  } catch (error) {
    failIfMarked(text, response);
    throw error instanceof TypeError
      ? new Error('The result broke off. The statement failed on its way, or the server went away.')
      : error;
  }
  return {text: failIfMarked(text, response), isCut: false};
}

/** An error in mid-result follows the rows, behind a tag that the headers name. */
function failIfMarked(text, response) {
  const [, error] = text.split(`\r\n__exception__\r\n${response.headers.get('X-ClickHouse-Exception-Tag')}\r\n`);
  if (error !== undefined) {
    throw new ServerError(error.replace(/\n\d+ \w+\r\n__exception__\r\n$/, ''));
  }
  return text;
}
