// What system.query_log says of the slowest queries, of those that take the most time together, and of failures.

import {element, update} from '../base/dom.js';
import {bytes, elapsed, short, whole} from '../base/figures.js';
import {Polled} from '../client/polled.js';
import {query} from '../client/server.js';
import {highlighted} from '../sql/highlight.js';
import {openInEditor} from '../sql/page.js';
import {tabs} from '../ui/actions.js';
import {listing, problem} from '../ui/pieces.js';

const SHOWN_ROWS = 15;

/** The log is written every 7.5 s, and can be large. */
const PAUSE_MILLIS = 8000;

const SPANS = {Hour: 3600, Day: 86_400, Week: 604_800};

/** Quick looks at the system tables are left out, since the console itself makes thousands. */
const ENDED = `system.query_log WHERE type != 'QueryStart' AND event_time >= now() - {seconds:UInt32}
  AND NOT (query_duration_ms < 1000 AND query_kind IN ('Select', 'Check') AND arrayAll(name -> name = 'system', databases)
    AND (exception_code = 0 OR notEmpty(databases)))`;

const RUNS = `SELECT substring(query, 1, 2000) AS text, length(query) <= 2000 AS isWhole, exception, user,
  toUnixTimestamp(event_time) AS time, query_duration_ms / 1000 AS seconds, read_rows, read_bytes FROM ${ENDED}`;

const WHEN = new Intl.DateTimeFormat('en-GB', {
  weekday: 'short',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
});

const messageOf = exception => exception.replace(/^Code: \d+\. DB::Exception: /, '');

const QUERY = {
  title: 'Query',
  tag: 'td.query',
  isWide: true,
  cell: row => [
    element('pre', {}, highlighted(row.text)),
    row.exception && element('p.error', {}, messageOf(row.exception)),
  ],
};
const READ = {title: 'Read', tag: 'td.number', cell: row => `${short(row.read_rows)} rows · ${bytes(row.read_bytes)}`};
const EDIT = {
  tag: 'td.action',
  isWide: true,
  cell: row => row.isWhole === 1 && element('button', {onclick: () => openInEditor(row.text)}, 'Edit'),
};
const RUN_COLUMNS = [
  QUERY,
  {title: 'User', cell: row => row.user},
  {title: 'Ended', tag: 'td.number', cell: row => WHEN.format(row.time * 1000)},
  {title: 'Took', tag: 'td.number', cell: row => elapsed(row.seconds)},
  READ,
  EDIT,
];

const LISTS = {
  Slowest: {statement: `${RUNS} ORDER BY query_duration_ms DESC`, columns: RUN_COLUMNS},
  'Most time': {
    statement: `SELECT substring(argMax(query, query_duration_ms), 1, 2000) AS text, max(length(query)) <= 2000 AS isWhole,
      count() AS runs, sum(query_duration_ms) / 1000 AS seconds, sum(read_rows) AS read_rows, sum(read_bytes) AS read_bytes
      FROM ${ENDED} GROUP BY normalized_query_hash ORDER BY seconds DESC`,
    columns: [
      {...QUERY, title: 'Query, with any values'},
      {title: 'Runs', tag: 'td.number', cell: row => whole(row.runs)},
      {title: 'Mean', tag: 'td.number', cell: row => elapsed(row.seconds / row.runs)},
      {title: 'In all', tag: 'td.number', cell: row => elapsed(row.seconds)},
      READ,
      EDIT,
    ],
  },
  Failed: {statement: `${RUNS} AND exception_code != 0 ORDER BY event_time_microseconds DESC`, columns: RUN_COLUMNS},
};

export function logPanel() {
  const root = element('section.card.stack.logged-queries');
  const chosen = {list: 'Slowest', span: 'Hour'};
  let loadedAt = 0;
  const log = new Polled(async () => {
    loadedAt = Date.now();
    const {statement, columns} = LISTS[chosen.list];
    return {columns, rows: await query(`${statement} LIMIT ${SHOWN_ROWS}`, {seconds: SPANS[chosen.span]})};
  }, show);

  const choose = key => label => {
    chosen[key] = label;
    log.reload();
    show();
  };

  function show() {
    update(
      root,
      element(
        'header',
        {},
        element('h2', {}, 'Ended lately'),
        element(
          'div.buttons',
          {},
          tabs(Object.keys(LISTS), chosen.list, choose('list')),
          tabs(Object.keys(SPANS), chosen.span, choose('span')),
        ),
      ),
      problem(log.error),
      log.value?.rows.length > 0
        ? listing(log.value.columns, log.value.rows)
        : element('p.quiet', {}, log.value ? 'None. A query is listed some seconds after its end.' : 'Loading…'),
    );
  }

  return {root, refresh: () => Date.now() - loadedAt >= PAUSE_MILLIS && log.refresh()};
}
