// Finds out what became of a statement whose answer did not arrive, since the connection broke or the page was reloaded.
// A pending statement is `{queryId, title, hasSuccessors}`.

import {element, update} from '../base/dom.js';
import {counted} from '../base/figures.js';
import {tabStorage} from '../base/storage.js';
import {pause} from '../base/time.js';
import {query} from '../client/server.js';
import {action, button} from '../ui/actions.js';
import {highlighted} from './highlight.js';

const KEY = 'pending';
const POLL_MILLIS = 500;

/** The query log shows a statement within 8 seconds of its end. */
const LOG_POLLS = 24;

export const lostAnswers = element('div.stack');

export const kill = id => query('KILL QUERY WHERE query_id = {id:String} AND user = currentUser()', {id});

export const notePending = pending => tabStorage.set(KEY, pending);

export function forgetPending({queryId}) {
  if (tabStorage.get(KEY)?.queryId === queryId) {
    tabStorage.remove(KEY);
  }
}

/** Shows the statement that was running when the page was reloaded, if there was one. */
export function resumePending() {
  const pending = tabStorage.get(KEY);
  if (pending) {
    showLostAnswer(pending);
  }
}

export async function showLostAnswer(pending) {
  const {queryId, title, hasSuccessors} = pending;
  const root = element('section.card.lost', {role: 'status'});
  const dismiss = () => {
    forgetPending(pending);
    root.remove();
  };
  const cancel = action(async () => {
    await kill(queryId);
  });
  const draw = (finding, isRunning) =>
    update(
      root,
      element(
        'header',
        {},
        element('code.title', {}, highlighted(title)),
        element(
          'div.buttons',
          {},
          button('button', 'Cancel', isRunning && cancel),
          button('button', 'Dismiss', dismiss),
        ),
      ),
      element(
        'p',
        {},
        element('strong', {}, 'It may have run. '),
        'The answer to this statement did not arrive. ',
        hasSuccessors && 'The rest of its script did not run.',
      ),
      element('p.finding', {}, finding),
    );
  draw('Asking the server about it…');
  lostAnswers.append(root);
  await follow(queryId, draw, () => root.parentNode !== null);
  forgetPending(pending);
}

async function follow(id, draw, isWanted) {
  for (let logPolls = 0; logPolls < LOG_POLLS && isWanted(); await pause(POLL_MILLIS)) {
    try {
      const [process] = await query('SELECT elapsed FROM system.processes WHERE query_id = {id:String}', {id});
      const outcome = !process && (await loggedOutcome(id));
      if (outcome) {
        return draw(outcome);
      }
      logPolls += Number(!process);
      draw(
        process ? `It is still running, after ${Math.round(process.elapsed)} s.` : 'It is not running now.',
        !!process,
      );
    } catch (error) {
      draw(error.message);
    }
  }
  draw('It is not running, and the query log does not have it. Look at the tables before you run it again.');
}

async function loggedOutcome(id) {
  const [row] = await query(
    `SELECT exception, written_rows FROM system.query_log
    WHERE event_date >= yesterday() AND query_id = {id:String} AND type != 'QueryStart'`,
    {id},
  );
  if (row?.exception) {
    return `The query log says that it failed: ${row.exception}`;
  }
  return row && `The query log says that it succeeded, and wrote ${counted(row.written_rows, 'row')}.`;
}
