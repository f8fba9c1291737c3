// The SQL page. There is one, so its text and its results last while other pages are shown.

import {element, update} from '../base/dom.js';
import {pageLink} from '../base/links.js';
import {action, button, notify, singleClick} from '../ui/actions.js';
import {append, createEditor, locateError, showError} from './editor.js';
import {chosenRange} from './marks.js';
import {lostAnswers, resumePending} from './pending.js';
import {cancelScript, isRunning, results, runScript} from './runner.js';
import {addToHistory} from './saved.js';
import {parse} from './script.js';
import {currentDatabase} from './session.js';
import {sidePanel} from './side-panel.js';

const TITLE_CHARACTERS = 200;

/** Enough for CREATE OR REPLACE TEMPORARY. */
const LEADING_WORDS = 4;

const heading = element('header');
const panel = sidePanel(openInEditor);
let editor;
let root;

export function sqlPage() {
  create();
  return {title: 'SQL', root, refresh: draw, focus: () => editor.focus()};
}

/** Adds a script after what the user has written. It alone runs, now or on the next Run. */
export function openInEditor(script, runsAtOnce = false) {
  create();
  const range = append(editor, script.trim());
  location.hash = pageLink('sql');
  editor.focus();
  if (runsAtOnce) {
    runRange(range);
  }
}

/** The editor is made on first use, so that other pages do not wait for it. */
function create() {
  if (!editor) {
    editor = createEditor();
    root = element(
      'div.stack',
      {onkeydown: runByKey},
      heading,
      element('div.workbench', {}, element('div.card.script', {}, editor.dom), panel.root),
      lostAnswers,
      results,
    );
    resumePending();
  }
}

function draw() {
  update(
    heading,
    element('h1', {}, 'SQL'),
    element('span.quiet.database', {}, currentDatabase() && `in ${currentDatabase()}`),
    element(
      'div.buttons',
      {},
      element('span.quiet.hint', {}, 'Ctrl+Enter runs the marked statement'),
      button('button', 'Cancel', isRunning() && action(cancelScript)),
      button('button', 'Run all', !isRunning() && singleClick(runAll)),
      button('button.primary', 'Run', !isRunning() && runChosen),
    ),
  );
  panel.refresh();
}

function runByKey(event) {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    if (!event.repeat) {
      (event.shiftKey ? runAll : runChosen)();
    }
  }
}

const runAll = () => runRange({from: 0, to: editor.state.doc.length});

const runChosen = singleClick(() => {
  const range = chosenRange(editor.state);
  if (range) {
    runRange(range);
  } else {
    notify('warning', 'Put the cursor in a statement, or select some.');
  }
});

function runRange({from, to}) {
  const {doc} = editor.state;
  const script = doc.sliceString(from, to);
  const statements = parse(script).statements.map(statement => {
    const text = script.slice(statement.from, statement.to);
    return {
      text,
      words: statement.tokens.slice(0, LEADING_WORDS).map(token => token.text.toUpperCase()),
      title: text.slice(0, TITLE_CHARACTERS),
      start: from + statement.from,
      line: doc.lineAt(from + statement.from).number,
    };
  });
  if (isRunning() || statements.length === 0) {
    return;
  }
  addToHistory(script.trim());
  showError(editor);
  runScript(statements, ({start}, message) => {
    const error = locateError(doc, start, message);
    if (editor.state.doc === doc) {
      showError(editor, error);
    }
    return error.message;
  });
}
