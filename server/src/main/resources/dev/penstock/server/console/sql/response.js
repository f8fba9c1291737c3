// Reads as much of a statement's result as a page can show.

import {ServerError} from '../client/http.js';

/** Every value is a string in it, so no number loses digits. */
export const TABLE_FORMAT = 'JSONCompactStringsEachRowWithNamesAndTypes';

const NULL = 'ᴺᵁᴸᴸ';
const MOST_ROWS = 10_000;
const MOST_CHARACTERS = 8 << 20;

/**
 * Returns `{names, types, rows, isCut}` for a table, whose values are strings or null, `{text, isCut}` for a FORMAT of the
 * statement's own, and else `{writtenRows}`.
 */
export async function readResult(response) {
  const {text, isCut} = await read(response);
  if (text === '') {
    return {writtenRows: Number(JSON.parse(response.headers.get('X-ClickHouse-Summary'))?.written_rows ?? 0)};
  }
  if (response.headers.get('X-ClickHouse-Format') !== TABLE_FORMAT) {
    return {text, isCut};
  }
  const [names, types, ...rows] = text
    .split('\n')
    .slice(0, -1)
    .filter(line => line)
    .map(line => JSON.parse(line));
  return {
    names,
    types,
    rows: rows.slice(0, MOST_ROWS).map(row => row.map(value => (value === NULL ? null : value))),
    isCut: isCut || rows.length > MOST_ROWS,
  };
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
