// Each rebuild, POPULATE and repair of the last day, with its progress.

import {element, update} from '../base/dom.js';
import {counted, duration, elapsed, whole} from '../base/figures.js';
import {isInner, keyOf, present} from '../client/monitor.js';
import {Polled} from '../client/polled.js';
import {may} from '../client/rights.js';
import {command, query} from '../client/server.js';
import {action, button, confirm} from '../ui/actions.js';
import {dropdown, problem, progressBar, showChosenOptions} from '../ui/pieces.js';
import {startRebuild} from './rebuild.js';

const REPLAYS =
  'SELECT *, toUnixTimestamp(start_time) AS started FROM system.replays ORDER BY start_time DESC, query_id';
const KINDS = {REBUILD: 'Rebuild', POPULATE: 'First fill', REPAIR: 'Repair of a lost part'};
const TONES = {Running: 'running', Waiting: 'waiting', Finished: 'idle', Failed: 'blocked', Cancelled: 'stopped'};
const WHEN = new Intl.DateTimeFormat('en-GB', {weekday: 'short', hour: '2-digit', minute: '2-digit'});

export function rebuildsPage() {
  const root = element('div.stack.rebuilds');
  const chosen = {table: ''};
  const replays = new Polled(() => query(REPLAYS), show);
  const changing = work => action(() => work().finally(() => replays.reload()));

  function show() {
    const targets = viewTargets();
    const table = targets.get(chosen.table);
    const choices = [...targets].map(([key, {database, name}]) => [key, `${database}.${name}`]);
    const chooser = dropdown(chosen, 'table', [['', 'Choose a table'], ...choices], show);
    chooser.ariaLabel = 'Table';
    update(
      root,
      element(
        'header',
        {},
        element('h1', {}, 'Rebuilds'),
        may('ALL ON *.*') &&
          element(
            'div.buttons',
            {},
            chooser,
            button('button.primary', 'Rebuild', table && changing(() => rebuild(table))),
          ),
      ),
      problem(replays.error),
      replays.value?.length === 0 && nothing(),
      replays.value?.map(replay => card(replay, changing)),
    );
    showChosenOptions(root);
  }

  show();
  return {title: 'Rebuilds', root, refresh: () => replays.refresh()};
}

/** The tables that store what views write, by their keys. A view stands for its inner table. */
function viewTargets() {
  const views = [...present.tables.values()].filter(view => view.target_table);
  const targets = views.flatMap(view => {
    const target = present.tables.get(keyOf(view.target_database, view.target_table));
    return typeof target?.total_rows === 'number' ? [isInner(target.name) ? view : target] : [];
  });
  return new Map(targets.map(table => [keyOf(table.database, table.name), table]));
}

async function rebuild(table) {
  const agreed = await confirm(
    `Rebuild ${table.name}?`,
    'Its rows, and those of the tables that it feeds, are computed again from the topic by today’s views. ' +
      'Queries see the old rows until the end. The server refuses if it could not make every row again.',
    'Rebuild',
  );
  return agreed && `${table.name} ${(await startRebuild(table)) ? 'is rebuilt' : 'is being rebuilt'}.`;
}

const nothing = () =>
  element(
    'section.card.empty',
    {},
    element('h3', {}, 'No rebuild in the last day'),
    element(
      'p.quiet',
      {},
      'A topic is a second copy of your data. After you mend a view or add a column, a rebuild computes the past rows ' +
        'again, while new ones keep arriving.',
    ),
  );

function card(replay, changing) {
  const {database, table, partition_id, kind, status, progress, read_rows, total_rows, exception} = replay;
  const isRunning = status === 'Running' || status === 'Waiting';
  const facts = [
    KINDS[kind] + (partition_id && ` of partition ${partition_id}`),
    `started ${WHEN.format(replay.started * 1000)}`,
    `on ${replay.host}`,
    isRunning ? `running for ${elapsed(replay.elapsed)}` : `took ${elapsed(replay.elapsed)}`,
    replay.skipped_messages > 0 && `${counted(replay.skipped_messages, 'message')} skipped`,
  ];
  const left = replay.remaining_seconds === null ? '' : `, about ${duration(replay.remaining_seconds)} left`;
  return element(
    'article.card.stack.rebuild',
    {},
    element(
      'header',
      {},
      element('h3', {}, element('span.quiet', {}, `${database}.`), table),
      element(`span.state.${TONES[status]}`, {}, status.toLowerCase()),
      isRunning &&
        may('KILL QUERY ON *.*') &&
        element('div.buttons', {}, element('button', {onclick: changing(() => cancel(replay))}, 'Cancel')),
    ),
    isRunning && progressBar(progress),
    element(
      'p',
      {},
      isRunning && element('strong', {}, `${Math.floor(progress * 100)}% · `),
      status === 'Finished'
        ? `${counted(read_rows, 'row')} read`
        : `${whole(read_rows)} of ${counted(total_rows, 'row')} read${left}`,
    ),
    element('p.quiet', {}, facts.filter(Boolean).join(' · ')),
    exception && status !== 'Cancelled' && element('p.error', {}, exception),
  );
}

async function cancel({kind, table, query_id, host}) {
  const consequences = {
    REBUILD: 'The table keeps its present rows.',
    POPULATE: 'The view is dropped, and none of its rows remain.',
    REPAIR: 'The part is then given up, and its offsets are recorded as a gap.',
  };
  if (!(await confirm(`Stop the work on ${table}?`, consequences[kind], 'Stop it'))) {
    return undefined;
  }
  const killed = await command('KILL QUERY WHERE query_id = {query_id:String} SYNC', {query_id});
  return killed.length > 0
    ? `The work on ${table} is stopped.`
    : {
        warning: `Nothing was stopped. The work has ended, waits for its turn, or runs on ${host} and not on this node.`,
      };
}
