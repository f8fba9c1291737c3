// The SQL page. There is one, so its text and its result last while other pages are shown.

import {element, update} from '../base/dom.js';
import {pageLink} from '../base/links.js';
import {quoteTable} from '../base/quoting.js';
import {isInner, present} from '../client/monitor.js';
import {action} from '../ui/actions.js';
import {highlighted, statements} from './highlight.js';
import {ResultView} from './result.js';
import {cancel, run} from './session.js';

/** Beyond this, colouring would slow down typing. */
const LONGEST_COLOURED_SCRIPT = 20_000;

const colours = element('pre', {'aria-hidden': 'true'});
const input = element('textarea', {
  'aria-label': 'SQL',
  spellcheck: 'false',
  autocapitalize: 'off',
  placeholder: 'SELECT …',
  oninput: colour,
});
const buttons = element('div.buttons');
const tables = element('ul');
const result = new ResultView();

const root = element(
  'div.stack',
  {},
  element('header', {}, element('h1', {}, 'SQL'), buttons),
  element(
    'div.workbench',
    {},
    element('div.card.script', {}, element('div.layers', {}, colours, input)),
    element('aside.card.tables', {}, element('h2', {}, 'Tables'), tables),
  ),
  result.root,
);

/** Present while a script runs. */
let running;

input.onkeydown = event => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    runScript();
  }
};

export function sqlPage() {
  showButtons();
  queueMicrotask(() => input.focus());
  return {title: 'SQL', root, refresh: showTables};
}

/** Adds the statement after what the user has written, and selects it, so that it alone runs. */
export function openInEditor(statement, runsAtOnce = false) {
  const written = input.value.trimEnd();
  if (!written.endsWith(statement)) {
    input.value = written === '' ? statement : `${written}${written.endsWith(';') ? '' : ';'}\n\n${statement}`;
  }
  const end = input.value.trimEnd().length;
  input.setSelectionRange(end === statement.length ? end : end - statement.length, end);
  colour();
  location.hash = pageLink('sql');
  if (runsAtOnce) {
    runScript();
  }
}

function colour() {
  // The last line break keeps an empty last line as high as the textarea has it.
  colours.replaceChildren(
    ...(input.value.length > LONGEST_COLOURED_SCRIPT ? [input.value] : highlighted(input.value)),
    '\n',
  );
}

async function runScript() {
  const script = statements(input.value.slice(input.selectionStart, input.selectionEnd) || input.value);
  if (running || script.length === 0) {
    return;
  }
  running = {isCancelled: false};
  showButtons();
  result.wait();
  const started = performance.now();
  let done = 0;
  try {
    let last;
    for (; done < script.length; done++) {
      if (running.isCancelled) {
        throw new Error('Cancelled before it began.');
      }
      last = await run(script[done]);
    }
    result.show(last, script.length, (performance.now() - started) / 1000);
  } catch (error) {
    const place = script.length > 1 ? `Statement ${done + 1} of ${script.length}: ` : '';
    result.fail(place + error.message);
  } finally {
    running = undefined;
    showButtons();
  }
}

function cancelScript() {
  running.isCancelled = true;
  return cancel();
}

function showButtons() {
  update(
    buttons,
    element('span.quiet', {}, 'Ctrl+Enter runs the selection, or all'),
    element('button', {disabled: !running, onclick: action(cancelScript)}, 'Cancel'),
    element('button.primary', {disabled: Boolean(running), onclick: runScript}, 'Run'),
  );
}

/** Only those that give stored rows. A SELECT from a Kafka table would read its topic. */
function showTables() {
  const isListed = table => (table.total_rows === null ? isInner(table.target_table) : !isInner(table.name));
  update(
    tables,
    [...present.tables.values()]
      .filter(isListed)
      .map(table =>
        element(
          'li',
          {},
          element(
            'button.plain',
            {title: table.engine, onclick: () => openInEditor(`SELECT * FROM ${quoteTable(table)} LIMIT 100`, true)},
            table.database !== 'default' && element('span.quiet', {}, table.database + '.'),
            table.name,
          ),
        ),
      ),
  );
}
