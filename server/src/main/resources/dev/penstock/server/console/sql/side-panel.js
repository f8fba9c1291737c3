// The lists beside the editor: the tables, and the scripts that were run.

import {element, update} from '../base/dom.js';
import {duration, short} from '../base/figures.js';
import {quoteTable} from '../base/quoting.js';
import {isInner, present} from '../client/monitor.js';
import {tabs} from '../ui/actions.js';
import {loadHistory} from './saved.js';

const SHOWN_CHARACTERS = 200;

/** `open(script, runsAtOnce)` puts a script into the editor. */
export function sidePanel(open) {
  const root = element('aside.card.side-panel');
  let chosen = 'Tables';
  function choose(label) {
    chosen = label;
    refresh();
  }
  function refresh() {
    const entries = chosen === 'Tables' ? tables(open) : scripts(open);
    update(
      root,
      tabs(['Tables', 'History'], chosen, choose),
      entries.length > 0
        ? element('ul', {}, entries)
        : element('p.quiet', {}, chosen === 'Tables' ? 'No table holds rows.' : 'What you run is listed here.'),
    );
  }
  return {root, refresh};
}

const entry = (onclick, ...content) => element('li', {}, element('button.plain', {onclick}, content));

/** Only those that give stored rows. A SELECT from a Kafka table would read its topic. */
function tables(open) {
  const isListed = table => (table.total_rows === null ? isInner(table.target_table) : !isInner(table.name));
  return [...present.tables.values()]
    .filter(isListed)
    .map(table =>
      entry(
        () => open(`SELECT * FROM ${quoteTable(table)} LIMIT 100`, true),
        element(
          'span',
          {},
          table.database !== 'default' && element('span.quiet', {}, `${table.database}.`),
          table.name,
        ),
        element('small', {}, table.total_rows !== null && short(table.total_rows)),
      ),
    );
}

function scripts(open) {
  return loadHistory().map(({script, millis}) =>
    entry(
      () => open(script, false),
      element('code', {}, script.slice(0, SHOWN_CHARACTERS)),
      element('small', {}, duration((Date.now() - millis) / 1000)),
    ),
  );
}
