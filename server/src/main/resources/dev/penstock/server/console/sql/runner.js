// Runs a script's statements one after another, and shows the result of each.

import {element} from '../base/dom.js';
import {counted} from '../base/figures.js';
import {pause} from '../base/time.js';
import {redraw, refresh} from '../client/monitor.js';
import {atMostOnce, LostAnswerError, randomId} from '../client/server.js';
import {forgetCatalog} from './catalog.js';
import {forgetPending, kill, notePending, showLostAnswer} from './pending.js';
import {ResultCard} from './result.js';
import {run} from './session.js';

const READING_WORDS = new Set(['SELECT', 'WITH', '(', 'SHOW', 'DESCRIBE', 'DESC', 'EXPLAIN', 'EXISTS', 'CHECK']);
const KILL_PAUSE_MILLIS = 200;

export const results = element(
  'div.stack',
  {},
  element(
    'section.card.empty',
    {},
    element('h3', {}, 'Write a statement, or choose a table'),
    element('p.quiet', {}, 'Separate statements with semicolons. Any result with numbers can be drawn as a chart.'),
  ),
);

let cards = [];

/** `{queryId, isCancelled}` while a script runs. */
let running;

export const isRunning = () => running !== undefined;

/** A statement is `{text, words, title, line}`. `onError(statement, message)` returns the message to show. */
export async function runScript(statements, onError) {
  running = {isCancelled: false};
  redraw();
  for (const card of cards) {
    card.close();
  }
  cards = [];
  results.replaceChildren();
  for (const [index, statement] of statements.entries()) {
    if (running.isCancelled || !(await runOne(statement, index < statements.length - 1, onError))) {
      break;
    }
  }
  if (cards.length < statements.length) {
    results.append(
      element('p.quiet.not-run', {}, `${counted(statements.length - cards.length, 'later statement')} did not run.`),
    );
  }
  running = undefined;
  redraw();
  if (!statements.every(isReading)) {
    forgetCatalog();
    refresh();
  }
}

const isReading = ({words}) => READING_WORDS.has(words[0]);

/** Returns whether the statement has succeeded. */
async function runOne(statement, hasSuccessors, onError) {
  const card = new ResultCard(statement);
  cards.push(card);
  results.append(card.root);
  const pending = {queryId: randomId(), title: statement.title, hasSuccessors};
  running.queryId = pending.queryId;
  const started = performance.now();
  try {
    const result = await (isReading(statement)
      ? run(statement, {query_id: pending.queryId})
      : change(statement, pending));
    card.show(result, (performance.now() - started) / 1000);
    return true;
  } catch (error) {
    if (error instanceof LostAnswerError) {
      card.root.remove();
      showLostAnswer(pending);
    } else {
      card.fail(onError(statement, error.message));
    }
    return false;
  }
}

async function change(statement, pending) {
  notePending(pending);
  try {
    const result = await atMostOnce(options => run(statement, options), pending.queryId);
    forgetPending(pending);
    return result;
  } catch (error) {
    if (!(error instanceof LostAnswerError)) {
      forgetPending(pending);
    }
    throw error;
  }
}

/**
 * Hanging up would not stop a statement that writes, and would hide whether it had committed. So it is killed, and gives
 * its own answer. A kill can arrive before the statement does, and is therefore repeated.
 */
export async function cancelScript() {
  const cancelled = running;
  cancelled.isCancelled = true;
  while (running === cancelled) {
    await kill(cancelled.queryId);
    await pause(KILL_PAUSE_MILLIS);
  }
}
