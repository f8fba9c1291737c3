// Saves a result's rows as a CSV file that a spreadsheet can open safely.

import {element} from '../base/dom.js';
import {isNumeric} from './types.js';

/** Without it, Excel does not read the file as UTF-8. */
const BYTE_ORDER_MARK = '\uFEFF';

/** A spreadsheet runs a cell that starts so as a formula, even in quotes, unless an apostrophe comes first. */
const FORMULA = /^(\s*[=+\-@]|[\t\r])/;

const DOWNLOAD_MILLIS = 60_000;

const text = value => `"${FORMULA.test(value) ? "'" : ''}${value.replaceAll('"', '""')}"`;

function field(value, type) {
  if (value === null) {
    return '';
  }
  return isNumeric(type) && Number.isFinite(Number(value)) ? value : text(value);
}

export function downloadCsv({names, types, rows}) {
  const lines = [names.map(text), ...rows.map(row => row.map((value, index) => field(value, types[index])))];
  const file = new Blob([BYTE_ORDER_MARK, ...lines.map(fields => `${fields.join(',')}\r\n`)], {type: 'text/csv'});
  const href = URL.createObjectURL(file);
  element('a', {href, download: 'result.csv'}).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLIS);
}
