// The third step: the table's columns, key and partitions, beside a preview of how the sample would be stored.

import {element, update} from '../base/dom.js';
import {counted} from '../base/figures.js';
import {Polled} from '../client/polled.js';
import {button} from '../ui/actions.js';
import {checkbox, field, listing, problem, showChosenOptions, textInput} from '../ui/pieces.js';
import {preview} from './broker.js';
import {canSortBy, isTime, mistakeIn, sortingKey} from './draft.js';
import {footer, introduction, place, rawMessage, rowsTable} from './pieces.js';

/** The preview waits for a pause in the typing. */
const PAUSE_MILLIS = 350;

const TYPES =
  `String LowCardinality(String) Nullable(String) Bool UInt8 UInt16 UInt32 UInt64 Int32 Int64 Nullable(Int64)
  Float64 Nullable(Float64) Decimal(18,2) Date DateTime DateTime64(3) UUID IPv4 IPv6 Array(String) Map(String,String)
  JSON`.split(/\s+/);

const PERIODS = [
  ['toYYYYMM', 'Month'],
  ['toDate', 'Day'],
];

export function columnsStep(draft, {back, next}) {
  const columns = element('section.card.stack.columns');
  const result = element('section.card.stack.preview');
  const end = element('div');
  let timer;
  let isCurrent = false;
  const previewed = new Polled(
    () => preview(draft),
    () => {
      isCurrent = timer === undefined;
      refresh();
    },
  );

  function changed() {
    isCurrent = false;
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = undefined;
      previewed.reload();
    }, PAUSE_MILLIS);
    refresh();
  }

  function refresh() {
    const mistake = mistakeIn(draft) || previewed.error;
    update(
      columns,
      introduction('Columns', 'Inferred from the topic’s oldest and newest messages.'),
      listing(columnControls(draft, changed), draft.columns),
      element('div.fields', {}, keySummary(draft), partitioning(draft, changed)),
    );
    showChosenOptions(columns);
    result.setAttribute('aria-busy', String(!isCurrent));
    update(result, outcome(previewed.value, mistake, changed));
    update(end, footer(back, 'Next: review', isCurrent && !mistake && next));
  }

  previewed.reload();
  const types = element(
    'datalist',
    {id: 'types'},
    TYPES.map(value => element('option', {value})),
  );
  return {root: element('div.stack', {}, element('div.sides.even', {}, columns, result), end, types), refresh};
}

function columnControls(draft, changed) {
  const origin = column => column.source ?? `Kafka’s ${column.label.toLowerCase()}`;
  const key = sortingKey(draft);
  const toggle = column => () => {
    draft.key = key.includes(column) ? key.filter(each => each !== column) : [...key, column];
    changed();
  };
  return [
    {
      title: 'In the message',
      tag: 'td.name',
      isWide: true,
      cell: column =>
        element(
          column.expression ? 'label.check.quiet' : 'label.check',
          {},
          checkbox(column, 'isStored', changed),
          origin(column),
        ),
    },
    {
      title: 'Column',
      cell: column =>
        textInput(column, 'name', changed, {'aria-label': `Name of ${origin(column)}`, disabled: !column.isStored}),
    },
    {
      title: 'Type',
      cell: column =>
        textInput(column, 'type', changed, {
          'aria-label': `Type of ${origin(column)}`,
          title: column.type,
          list: 'types',
          disabled: column.expression !== undefined,
        }),
    },
    {
      title: 'Key',
      cell(column) {
        const label = key.includes(column) ? String(key.indexOf(column) + 1) : '+';
        const control = button('button.rank', label, canSortBy(column) && toggle(column));
        control.ariaLabel = `Sort by ${column.name}`;
        control.ariaPressed = String(key.includes(column));
        return control;
      },
    },
  ];
}

function keySummary(draft) {
  const names = sortingKey(draft).map(column => column.name);
  return element(
    'div.field',
    {},
    element('span', {}, 'Sorting key'),
    element('code.sorting-key', {}, names.join(', ') || 'None'),
    element(
      'small.quiet',
      {},
      'Add columns with +, starting with the one that most queries filter on. None may be Nullable.',
    ),
  );
}

function partitioning(draft, changed) {
  const choices = draft.columns
    .filter(isTime)
    .flatMap(column =>
      PERIODS.map(([name, period]) => ({function: name, column, label: `${period} of ${column.name}`})),
    );
  const chosen = choices.find(
    each => each.column === draft.partitioning?.column && each.function === draft.partitioning.function,
  );
  const onchange = event => {
    draft.partitioning = choices[event.target.selectedIndex - 1];
    changed();
  };
  return field(
    'Partitions',
    element(
      'select',
      {name: 'partitioning', onchange},
      [undefined, ...choices].map(each => element('option', {selected: each === chosen}, each?.label ?? 'None')),
    ),
    'Old data can be dropped a partition at a time. Few large ones are best.',
  );
}

function outcome(value, mistake, retry) {
  const heading = (...counts) => element('header', {}, element('h3', {}, 'Preview'), counts);
  if (mistake) {
    return [heading(), problem(mistake), element('p', {}, element('button', {onclick: retry}, 'Try again'))];
  }
  if (!value) {
    return [heading(), element('p.quiet', {}, 'Reading messages…')];
  }
  const {names, isPartitioned, good, bad} = value;
  const cells = row => (isPartitioned ? [row._table_partition, ...row._cells] : row._cells);
  return [
    heading(
      element('span.state.running', {}, counted(good[0]?._total ?? 0, 'good row')),
      element(`span.state.${bad.length > 0 ? 'blocked' : 'idle'}`, {}, counted(bad[0]?._total ?? 0, 'bad message')),
      isPartitioned && element('span.state.idle', {}, counted(good[0]?._partition_count ?? 0, 'partition')),
    ),
    good.length > 0 && rowsTable(isPartitioned ? ['Partition', ...names] : names, good.map(cells)),
    bad.map(row =>
      element(
        'article.message',
        {},
        element('small.quiet', {}, place(row)),
        rawMessage(row),
        element('p.error', {}, row._error),
      ),
    ),
  ];
}
