// The rows of system.processes, each with a button that cancels it.

import {element, update} from '../base/dom.js';
import {elapsed, short} from '../base/figures.js';
import {present} from '../client/monitor.js';
import {Polled} from '../client/polled.js';
import {may} from '../client/rights.js';
import {command, query} from '../client/server.js';
import {highlighted} from '../sql/highlight.js';
import {action, button, confirm} from '../ui/actions.js';
import {listing, problem, progressBar} from '../ui/pieces.js';

const QUOTED_CHARACTERS = 200;

/** The console's own polls would come and go. The newest is last, so that no row moves down under the pointer. */
const RUNNING = `
  SELECT user, query_id, elapsed, is_cancelled, is_queued, read_rows, total_rows_approx, written_rows,
    substring(query, 1, 2000) AS text
  FROM system.processes WHERE query_id != queryID() AND elapsed >= 0.25 ORDER BY elapsed DESC`;

export function runningPanel() {
  const root = element('section.card.stack.running-queries');
  const running = new Polled(() => query(RUNNING), show);

  async function cancel({user, query_id, text}) {
    const excerpt = text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}…` : text;
    if (!(await confirm(`Stop this query of ${user}?`, excerpt, 'Stop it'))) {
      return undefined;
    }
    const killed = await command('KILL QUERY WHERE query_id = {query_id:String} AND user = {user:String}', {
      query_id,
      user,
    });
    await running.reload();
    return killed.length > 0 ? 'The query is told to stop.' : {warning: 'The query had already ended.'};
  }

  const mayCancel = row => row.user === present.user.name || may('KILL QUERY ON *.*');
  const columns = [
    {title: 'Query', tag: 'td.query', isWide: true, cell: row => element('pre', {}, highlighted(row.text))},
    {title: 'User', cell: row => row.user},
    {title: 'Running for', tag: 'td.number', cell: row => elapsed(row.elapsed)},
    {title: 'Progress', cell: progress},
    {
      tag: 'td.action',
      isWide: true,
      cell: row => mayCancel(row) && button('button', 'Cancel', !row.is_cancelled && action(() => cancel(row))),
    },
  ];

  function show() {
    update(
      root,
      element('h2', {}, 'Running now'),
      problem(running.error),
      running.value?.length > 0
        ? listing(columns, running.value)
        : element('p.quiet', {}, running.value ? 'Nothing is running on this node.' : 'Loading…'),
    );
  }

  return {root, refresh: () => running.refresh()};
}

function progress({is_cancelled, is_queued, read_rows, total_rows_approx, written_rows}) {
  if (is_cancelled || is_queued) {
    return element('span.state.waiting', {}, is_cancelled ? 'stopping' : 'queued');
  }
  const written = written_rows > 0 ? `, ${short(written_rows)} written` : '';
  return [
    total_rows_approx > 0 && progressBar(read_rows / total_rows_approx),
    element('small.quiet', {}, `${short(read_rows)} rows read${written}`),
  ];
}
