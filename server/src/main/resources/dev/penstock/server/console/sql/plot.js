// Chooses a chart for a result. The first column is the horizontal axis, and each other column of numbers is a series.

import {COLOUR_COUNT} from '../ui/chart.js';

/** How the formats of strings write it. */
export const NULL = 'ᴺᵁᴸᴸ';

const bare = type => type.replace(/^(LowCardinality\(|Nullable\(|SimpleAggregateFunction\(\w+, )+/, '');
const isTime = type => bare(type).startsWith('Date');
export const isNumeric = type => /^(U?Int\d|Float|Decimal)/.test(bare(type));

const number = text => (Number.isFinite(Number(text)) ? Number(text) : null);
const seconds = text => number(Date.parse(text.includes(' ') ? text.replace(' ', 'T') + 'Z' : text) / 1000);

/** Returns the options and the columns of a chart, and a remark on what it leaves out or on why there is none. */
export function plot({names, types, rows}) {
  const measures = types.flatMap((type, index) => (index > 0 && isNumeric(type) ? [index] : []));
  if (measures.length === 0 || rows.length === 0) {
    return {remark: 'A chart needs rows with a time, a number or a name in the first column, and numbers in another.'};
  }
  const kind = isTime(types[0]) ? 'time' : isNumeric(types[0]) ? 'number' : 'category';
  const position = {time: row => seconds(row[0]), number: row => number(row[0]), category: (row, index) => index}[kind];
  const points = rows
    .map((row, index) => ({x: position(row, index), row}))
    .filter(({x}) => x !== null)
    .sort((a, b) => a.x - b.x);
  const splits = kind !== 'category' && types.length === 3 && !isNumeric(types[1]);
  const {axis, series} = splits ? byName(points) : byColumn(points, measures, names);
  const drawn = series.slice(0, COLOUR_COUNT);
  return {
    options: {kind, axisLabel: names[0], labels: drawn.map(({label}) => label), categories: rows.map(row => row[0])},
    columns: [axis, ...drawn.map(({values}) => values)],
    remark: series.length > drawn.length && `Only the first ${drawn.length} of ${series.length} series are drawn.`,
  };
}

function byColumn(points, measures, names) {
  return {
    axis: points.map(({x}) => x),
    series: measures.map(index => ({label: names[index], values: points.map(({row}) => number(row[index]))})),
  };
}

/** Rows of a time, a name and a number give a series for each name. Only those that are drawn get their values. */
function byName(points) {
  const axis = [...new Set(points.map(({x}) => x))];
  const series = [...Map.groupBy(points, ({row}) => row[1])].map(([label, own], index) => {
    const values = new Map(own.map(({x, row}) => [x, number(row[2])]));
    return {label, values: index < COLOUR_COUNT && axis.map(x => values.get(x))};
  });
  return {axis, series};
}
