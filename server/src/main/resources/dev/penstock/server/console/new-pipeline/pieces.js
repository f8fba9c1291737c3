// What several steps show.

import {element} from '../base/dom.js';
import {button, singleClick} from '../ui/actions.js';

export const introduction = (title, text) => element('div', {}, element('h3', {}, title), element('p.quiet', {}, text));

/** The button that leads on is disabled while it has no handler. */
export const footer = (back, label, next) =>
  element(
    'footer',
    {},
    element('button', {onclick: singleClick(back)}, 'Back'),
    button('button.primary', label, next && singleClick(next)),
  );

export const place = ({_partition, _offset}) => `Partition ${_partition} · offset ${_offset}`;

/** A message as it is, or in hex if it is not text. */
export const rawMessage = ({_is_text, _excerpt}) =>
  element('pre.well', {}, _is_text ? _excerpt : _excerpt.replace(/../g, '$& '));

/** SQL for `_cells`, which is a row as `rowsTable` takes it. */
export const textsOf = expressions =>
  `[${expressions.map(expression => `substring(toString(${expression}), 1, 200)`).join(', ')}] AS _cells`;

/** Rows are arrays of text, in which null is NULL. */
export const rowsTable = (names, rows) =>
  element(
    'div.scroll',
    {tabindex: 0, role: 'region', 'aria-label': 'Rows'},
    element(
      'table.rows',
      {},
      element(
        'thead',
        {},
        element(
          'tr',
          {},
          names.map(name => element('th', {}, name)),
        ),
      ),
      element(
        'tbody',
        {},
        rows.map(cells =>
          element(
            'tr',
            {},
            cells.map(cell => (cell === null ? element('td.quiet', {}, 'NULL') : element('td', {}, cell))),
          ),
        ),
      ),
    ),
  );
