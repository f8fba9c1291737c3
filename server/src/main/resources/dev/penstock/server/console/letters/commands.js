// Replays and discards dead letters, and says what came of it, in the form that `action` takes.

import {counted, whole} from '../base/figures.js';
import {confirm} from '../ui/actions.js';
import {countReplayable, discard, matching, newest, only, replay} from './queue.js';

const ALREADY_GONE = {warning: 'Nothing was done: the letter had already been replayed, discarded or dropped.'};

/** Updates the letter's error if it stays in the queue, and otherwise gives it an `outcome`. */
export async function replayOne(pipeline, letter) {
  const report = await replay(pipeline, only(letter));
  if (report.failed > 0) {
    const [latest] = await newest(only(letter), 1).catch(() => []);
    letter.error = latest?.error ?? letter.error;
    return {warning: 'The letter failed again, and stays in the queue.'};
  }
  letter.outcome = report.passed > 0 ? describe(report) : ALREADY_GONE;
  return letter.outcome;
}

export async function discardOne(letter) {
  if (await confirm('Discard this letter?', 'It is deleted for good, and its message never lands.', 'Discard')) {
    letter.outcome = (await discard(only(letter))) > 0 ? 'The letter is discarded.' : ALREADY_GONE;
  }
  return letter.outcome;
}

export async function replayMatching(pipeline, text) {
  const {count, selection} = await countReplayable(matching(pipeline, text));
  if (count === 0) {
    return {warning: 'There is no letter that can be replayed.'};
  }
  const agreed = await confirm(
    `Replay ${counted(count, 'letter')} of ${pipeline.name}?`,
    (text === '' ? '' : `Only the letters that hold “${text}” are replayed. `) +
      'They go through today’s table and views. Those that pass leave the queue, and the others stay.',
    'Replay',
  );
  return agreed && describe(await replay(pipeline, selection));
}

function describe({passed, failed, written_rows: rows}) {
  if (passed + failed === 0) {
    return {warning: 'Nothing was done: the letters had already left the queue.'};
  }
  const stored = rows > 0 ? `and the views wrote ${counted(rows, 'row')}` : 'but the views wrote no row';
  const text = [
    passed > 0 && `${counted(passed, 'letter')} passed, ${stored}.`,
    failed > 0 && `${whole(failed)} failed again, and ${failed === 1 ? 'stays' : 'stay'} in the queue.`,
  ]
    .filter(Boolean)
    .join(' ');
  return failed > 0 || rows === 0 ? {warning: text} : text;
}
