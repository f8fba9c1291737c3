// A result's rows as a table.

import {element} from '../base/dom.js';
import {whole} from '../base/figures.js';
import {isNumeric} from './types.js';

/** Rows are drawn in batches, since a browser is slow to lay out thousands. */
const ROWS_AT_ONCE = 200;

export function resultTable({names, types, rows}) {
  const classes = types.map(type => isNumeric(type) && 'number');
  const cell = (value, index) => element('td', {class: classes[index]}, value ?? element('span.quiet', {}, 'NULL'));
  const title = (name, index) => element('th', {class: classes[index]}, name, element('small', {}, types[index]));
  const body = element('tbody');
  const more = element('button.wide', {onclick: extend});
  function extend() {
    body.append(
      ...rows.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE).map(row => element('tr', {}, row.map(cell))),
    );
    more.textContent = `Show more (${whole(rows.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === rows.length;
  }
  extend();
  return element(
    'div.scroll',
    {tabindex: 0},
    element('table', {}, element('thead', {}, element('tr', {}, names.map(title))), body),
    more,
  );
}
