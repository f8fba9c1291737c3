// Tables, fields and messages that several pages build in the same way.

import {element} from '../base/dom.js';

/**
 * A column is `{title, cell(row), tag, isWide}`. On a phone each row becomes a card, in which a wide cell has a line of
 * its own and the others are named by their titles.
 */
export const listing = (columns, rows) =>
  element(
    'table.stacked',
    {},
    element(
      'thead',
      {},
      element(
        'tr',
        {},
        columns.map(({title, tag}) => element(tag === 'td.number' ? 'th.number' : 'th', {}, title)),
      ),
    ),
    element(
      'tbody',
      {},
      rows.map(row =>
        element(
          'tr',
          {},
          columns.map(({title, cell, tag = 'td', isWide}) => element(tag, {'data-label': !isWide && title}, cell(row))),
        ),
      ),
    ),
  );

export const progressBar = share =>
  element(
    'div.progress',
    {role: 'progressbar', 'aria-label': 'Progress', 'aria-valuenow': Math.floor(share * 100)},
    element('span', {style: `width: ${Math.min(1, share) * 100}%`}),
  );

/** An error's place is left out, since the user has not written the statement. */
export const problem = text =>
  element('p.error', {role: 'alert', hidden: !text}, text?.replace(/ \(line \d+, column \d+\):\n.*\^/s, ''));

export const field = (caption, control, hint) =>
  element('label.field', {}, element('span', {}, caption), control, hint && element('small.quiet', {}, hint));

/** An input that keeps `state[key]` equal to its text. */
export const textInput = (state, key, changed, attributes = {}) =>
  element('input', {
    name: key,
    value: state[key],
    autocomplete: 'off',
    spellcheck: 'false',
    oninput(event) {
      state[key] = event.target.value;
      changed();
    },
    ...attributes,
  });

export const checkbox = (state, key, changed, attributes = {}) =>
  element('input', {
    type: 'checkbox',
    name: key,
    checked: state[key],
    onchange(event) {
      state[key] = event.target.checked;
      changed();
    },
    ...attributes,
  });

/** The choices are pairs of a value and its label. */
export const dropdown = (state, key, choices, changed) =>
  element(
    'select',
    {
      name: key,
      onchange(event) {
        state[key] = event.target.value;
        changed();
      },
    },
    choices.map(([value, label = value]) => element('option', {value, selected: value === state[key]}, label)),
  );

/** For after an update, since a dropdown that has been used no longer follows the attributes of its options. */
export function showChosenOptions(root) {
  for (const select of root.querySelectorAll('select')) {
    const index = select.querySelector('option[selected]')?.index ?? 0;
    if (select.selectedIndex !== index) {
      select.selectedIndex = index;
    }
  }
}
