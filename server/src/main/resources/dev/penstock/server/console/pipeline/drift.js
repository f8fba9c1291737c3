// The keys of a pipeline's messages that no column reads.

import {element, update} from '../base/dom.js';
import {counted, duration, whole} from '../base/figures.js';
import {Polled} from '../client/polled.js';
import {may} from '../client/rights.js';
import {query} from '../client/server.js';
import {action} from '../ui/actions.js';
import {listing} from '../ui/pieces.js';
import {addColumns} from './add-columns.js';

/** By name, so that no row moves under the pointer as the counts change. */
const UNKNOWN_KEYS = `
  SELECT key, type, count, examples, now() - first_seen AS age FROM system.kafka_unknown_keys
  WHERE database = {database:String} AND table = {name:String} ORDER BY key`;

const LONGEST_EXAMPLE = 80;

/** It is hidden while there are none, and from a user who may not see them. */
export function drift(first) {
  const root = element('section.card.drift', {hidden: true});
  let pipeline = first;
  const keys = new Polled(() => query(UNKNOWN_KEYS, {database: first.database, name: first.name}), show);
  const add = rows => action(() => addColumns(pipeline, rows).finally(() => keys.reload()));

  function show() {
    const rows = keys.value ?? [];
    const addable = may('ALL ON *.*') ? rows.filter(row => row.type !== '') : [];
    const columns = [
      {title: 'Key', tag: 'td.name', isWide: true, cell: row => row.key},
      {title: 'Example', tag: 'td.name.example', isWide: true, cell: row => element('code', {}, example(row))},
      {title: 'Type', tag: 'td.name.type', cell: row => row.type || element('span.quiet', {}, 'Needs a change by SQL')},
      {title: 'Count', tag: 'td.number', cell: row => whole(row.count)},
      {title: 'First seen', tag: 'td.number', cell: row => `${duration(row.age)} ago`},
      {
        tag: 'td.action',
        isWide: true,
        cell: row => addable.includes(row) && element('button', {onclick: add([row])}, 'Add column'),
      },
    ];
    root.hidden = rows.length === 0;
    update(
      root,
      element(
        'header',
        {},
        element('h2', {}, 'Keys that no column reads'),
        element('span.state.waiting', {}, counted(rows.length, 'key')),
        addable.length > 1 && element('div.buttons', {}, element('button', {onclick: add(addable)}, 'Add all')),
      ),
      element('p.quiet', {}, 'Their values are not stored. A new column can get them, also from past messages.'),
      element('div.scroll', {}, listing(columns, rows)),
    );
  }

  return {
    root,
    refresh(latest) {
      pipeline = latest;
      keys.refresh();
    },
  };
}

function example({examples}) {
  const text = examples.find(value => value !== 'null') ?? examples[0] ?? '';
  return text.length > LONGEST_EXAMPLE ? `${text.slice(0, LONGEST_EXAMPLE)}…` : text;
}
