// Draws a pipeline from left to right: its topics, its Kafka table, its views and their targets.

import {element} from '../base/dom.js';
import {bytes, counted, short} from '../base/figures.js';
import {quoteTable} from '../base/quoting.js';
import {isInner, keyOf} from '../client/monitor.js';
import {openInEditor} from '../sql/page.js';

/** The part of a column that its boxes fill. Edges cross the rest. */
const BOX_SHARE = 0.8;
const FEWEST_COLUMNS = 4;

/**
 * The boxes lie in a grid whose rows are all as high as the highest box, so that a long name can wrap. The edges are
 * drawn in units of that grid, and stretched over it.
 */
export function flow(pipeline, tables) {
  const {boxes, edges} = graph(pipeline, tables);
  const columns = [...Map.groupBy(boxes, box => box.column).values()];
  const rowCount = Math.max(...columns.map(column => column.length));
  for (const column of columns) {
    for (const [row, box] of column.entries()) {
      box.middle = (rowCount - column.length + 1) / 2 + row;
    }
  }
  const gapCount = Math.max(FEWEST_COLUMNS - 1, ...boxes.map(box => box.column));
  const moves = pipeline.state !== 'stopped' && pipeline.counters.rate('rows') > 0;
  return element(
    'div.drawing',
    {style: `--gaps: ${gapCount}; --half-rows: ${2 * rowCount}; --box: ${BOX_SHARE}fr; --gap: ${1 - BOX_SHARE}fr`},
    element(
      'svg',
      {
        viewBox: `0 0 ${gapCount + BOX_SHARE} ${rowCount}`,
        preserveAspectRatio: 'none',
        class: moves && 'moving',
        'aria-hidden': 'true',
      },
      edges.map(([from, to]) => element('path', {d: curve(from, to)})),
    ),
    boxes.map(draw),
  );
}

function curve(from, to) {
  const start = from.column + BOX_SHARE;
  const bend = (start + to.column) / 2;
  return `M${start} ${from.middle} C${bend} ${from.middle} ${bend} ${to.middle} ${to.column} ${to.middle}`;
}

function draw({kind, caption, name, detail, hint, statement, column, middle}) {
  return element(
    `${statement ? 'button' : 'div'}.box.${kind}`,
    {
      style: `--column: ${column}; --half-row: ${2 * middle}`,
      title: hint,
      onclick: statement && (() => openInEditor(statement, true)),
    },
    element('small', {}, caption),
    element('strong', {}, name),
    element('span', {}, detail),
  );
}

/** A table that several views feed is one box, to the right of them all. */
function graph(pipeline, tables) {
  const boxes = new Map();
  const edges = [];
  const place = (database, name, column, from) => {
    const key = keyOf(database, name);
    const table = tables.get(key);
    const known = boxes.get(key);
    const box = known ?? {...describe(table, database, name, pipeline), column: 0};
    boxes.set(key, box);
    const newSources = from.filter(source => !edges.some(([a, b]) => a === source && b === box));
    edges.push(...newSources.map(source => [source, box]));
    if (table && box.column < column && column <= tables.size + 1) {
      box.column = column;
      for (const successor of successors(table)) {
        place(...successor, column + 1, [box]);
      }
    }
    box.column = Math.max(box.column, column);
  };
  const topics = topicBoxes(pipeline);
  place(pipeline.database, pipeline.name, 1, topics);
  return {boxes: [...topics, ...boxes.values()], edges};
}

function successors(table) {
  const views = table.dependencies_table.map((name, index) => [table.dependencies_database[index], name]);
  return table.target_table ? [[table.target_database, table.target_table], ...views] : views;
}

/** A pattern is shown as it is written, since it may match hundreds of topics. */
function topicBoxes({stream, partitions}) {
  return stream.topics.map(topic => {
    const isPattern = topic.startsWith('^');
    const count = partitions.filter(partition =>
      isPattern ? partition.partition >= 0 && !stream.topics.includes(partition.topic) : partition.topic === topic,
    ).length;
    return {
      kind: 'topic',
      caption: isPattern ? 'Topics' : 'Topic',
      name: topic,
      detail: counted(count, 'partition'),
      column: 0,
    };
  });
}

function describe(table, database, bareName, pipeline) {
  const name = isInner(bareName)
    ? 'The view’s own'
    : database === pipeline.database
      ? bareName
      : `${database}.${bareName}`;
  if (!table) {
    return {kind: 'missing', caption: 'Table', name, detail: 'does not exist'};
  }
  const definition = `SHOW CREATE TABLE ${quoteTable(table)}`;
  if (table.uuid === pipeline.uuid) {
    const {format, consumers, consumer_group} = pipeline.stream;
    return {
      kind: 'queue',
      caption: 'Kafka table',
      name,
      detail: `${format} · ${counted(consumers, 'consumer')}`,
      hint: `Group ${consumer_group}`,
      statement: definition,
    };
  }
  if (table.target_table) {
    return {kind: 'view', caption: 'View', name, detail: table.as_select, hint: table.as_select, statement: definition};
  }
  return table.total_rows === null
    ? {kind: 'target', caption: table.engine, name, detail: 'has no parts', statement: definition}
    : {
        kind: 'target',
        caption: table.engine,
        name,
        detail: `${short(table.total_rows)} ${table.total_rows === 1 ? 'row' : 'rows'} · ${bytes(table.total_bytes)}`,
        statement: `SELECT * FROM ${quoteTable(table)} LIMIT 100`,
      };
}
