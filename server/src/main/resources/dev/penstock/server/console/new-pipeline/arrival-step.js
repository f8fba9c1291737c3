// The last step: the new table's rows as they arrive, and where to go from here.

import {element, update} from '../base/dom.js';
import {counted, whole} from '../base/figures.js';
import {lettersLink, pipelineLink} from '../base/links.js';
import {quoteName, quoteTable} from '../base/quoting.js';
import {keyOf, present} from '../client/monitor.js';
import {Polled} from '../client/polled.js';
import {query} from '../client/server.js';
import {openInEditor} from '../sql/page.js';
import {problem} from '../ui/pieces.js';
import {isTime, sortingKey, storedColumns} from './draft.js';
import {introduction, rowsTable, textsOf} from './pieces.js';
import {tablesOf} from './statements.js';

const SHOWN_ROWS = 10;

export function arrivalStep(draft, {restart}) {
  const root = element('section.card.stack.arrival');
  const {target, queue} = tablesOf(draft);
  const names = storedColumns(draft).map(column => column.name);
  const order = sortingKey(draft).map(column => `${quoteName(column.name)} DESC`);
  const lastRows = `SELECT ${textsOf(names.map(quoteName))} FROM ${quoteTable(target)}
    ${order.length > 0 ? `ORDER BY ${order.join(', ')}` : ''} LIMIT ${SHOWN_ROWS}`;
  const rows = new Polled(() => query(lastRows), show);

  function show() {
    const pipeline = present.pipelines.find(({key}) => key === keyOf(queue.database, queue.name));
    const count = present.tables.get(keyOf(target.database, target.name))?.total_rows ?? 0;
    const trouble = pipeline?.partitions.find(({state}) => ['blocked', 'waiting', 'retrying'].includes(state));
    update(
      root,
      element(
        'header',
        {},
        introduction(`${draft.name} is created`, `Each message of ${draft.topic} now lands in it, exactly once.`),
        element(
          'div.buttons',
          {},
          element('button', {onclick: restart}, 'Create another'),
          element('button', {onclick: () => openInEditor(firstQuery(draft, target), true)}, 'Query it'),
          element('a.button.primary', {href: pipelineLink(queue)}, 'Open the pipeline'),
        ),
      ),
      element(
        'p.figure',
        {},
        element('strong', {}, whole(count)),
        element('span.quiet', {}, remark(count, pipeline)),
        pipeline?.letterCount > 0 &&
          element('a', {href: lettersLink(queue)}, counted(pipeline.letterCount, 'dead letter')),
      ),
      problem(trouble?.last_error || rows.error),
      rows.value?.length > 0 &&
        rowsTable(
          names,
          rows.value.map(row => row._cells),
        ),
    );
  }

  return {
    root,
    refresh() {
      rows.refresh();
      show();
    },
  };
}

function remark(count, pipeline) {
  if (count === 0) {
    return pipeline?.state === 'running' ? 'rows. Waiting for messages…' : 'rows. Joining the consumer group…';
  }
  return `${count === 1 ? 'row' : 'rows'}, ${pipeline?.lag > 0 ? `${counted(pipeline.lag, 'message')} to go` : 'caught up'}`;
}

/** With a time, the result is ready to be charted. */
function firstQuery(draft, target) {
  const time = draft.columns.find(isTime);
  return time
    ? `SELECT toStartOfHour(toDateTime(${quoteName(time.name)})), count() FROM ${quoteTable(target)} GROUP BY 1 ORDER BY 1`
    : `SELECT * FROM ${quoteTable(target)} LIMIT 100`;
}
