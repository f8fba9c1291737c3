// Turns a result into a chart's series. A choice is `{style, axis, values, splits}`, with the indexes of columns.

import {counted} from '../base/figures.js';
import {COLOUR_COUNT} from '../ui/chart.js';
import {axisKind, isInteger, isNumeric} from './types.js';

const MOST_BARS = 100;

/** The names of integer columns that tell rows apart, and measure nothing. */
const CODE_NAME = /(^|_)(status|code|id|level|partition)$/i;

const keyOf = (row, columns) => JSON.stringify(columns.map(column => row[column]));
const distinctCount = (rows, columns) => new Set(rows.map(row => keyOf(row, columns))).size;
const labelOf = (row, columns) => columns.map(column => (row[column] ?? 'NULL') || '(empty)');

const number = text => (text !== null && Number.isFinite(Number(text)) ? Number(text) : null);
const seconds = text => text && number(Date.parse(text.includes(' ') ? `${text.replace(' ', 'T')}Z` : text) / 1000);

/** The chart that a result most likely means. Columns split it into series until no two rows fall on one point. */
export function guess({names, types, rows}) {
  const columns = [...types.keys()];
  const numbers = columns.filter(column => isNumeric(types[column]));
  const time = columns.find(column => axisKind(types[column]) && !numbers.includes(column));
  const axis = time ?? (numbers.length === 1 && numbers[0] === 0 && columns.length > 1 ? 1 : 0);
  const measures = numbers.filter(column => column !== axis);
  const splits = [];
  const hasRepeats = () => distinctCount(rows, [axis, ...splits]) < rows.length;
  for (const column of columns.filter(each => each !== axis && !axisKind(types[each]))) {
    if (distinctCount(rows, [column]) <= COLOUR_COUNT || hasRepeats()) {
      splits.push(column);
    }
  }
  for (const column of measures.slice(0, -1).filter(each => isInteger(types[each]))) {
    if (hasRepeats() || (CODE_NAME.test(names[column]) && distinctCount(rows, [column]) <= COLOUR_COUNT)) {
      splits.push(column);
    }
  }
  const style = axisKind(types[axis]) ? 'Lines' : 'Bars';
  return {style, axis, values: measures.filter(column => !splits.includes(column)), splits};
}

/** Returns the `places` on the axis, the `series` with a value for each place, and `remarks` on what is left out. */
export function plot(result, choice) {
  const isBars = choice.style === 'Bars';
  const placeOf = isBars ? barLabeller(result, choice) : positioner(result, choice);
  const rows = result.rows.filter(row => placeOf(row) !== null);
  const everyPlace = [...new Set(rows.map(placeOf))];
  const places = isBars ? everyPlace.slice(0, MOST_BARS) : everyPlace.sort((a, b) => a - b);
  const everySeries = [...Map.groupBy(rows, row => keyOf(row, choice.splits)).values()].flatMap(group =>
    choice.values.map(column => {
      const name = choice.values.length > 1 || choice.splits.length === 0 ? [result.names[column]] : [];
      return {label: [...labelOf(group[0], choice.splits), ...name].join(' · '), ...addUp(group, placeOf, column)};
    }),
  );
  const largest = everySeries.toSorted((a, b) => b.size - a.size).slice(0, COLOUR_COUNT);
  return {
    places,
    series: everySeries
      .filter(series => largest.includes(series))
      .map(({label, sums}) => ({label, values: places.map(place => sums.get(place))})),
    remarks: [
      distinctCount(rows, [choice.axis, ...choice.splits]) < rows.length && 'Rows that fall on one point are added up.',
      everySeries.length > largest.length &&
        `Only the ${largest.length} largest of ${everySeries.length} series are drawn.`,
      everyPlace.length > places.length && `Only the first ${places.length} of ${everyPlace.length} values are drawn.`,
      rows.length < result.rows.length &&
        `${counted(result.rows.length - rows.length, 'row')} with no place on the axis are left out.`,
    ].filter(Boolean),
  };
}

function addUp(rows, placeOf, column) {
  const sums = new Map();
  let size = 0;
  for (const row of rows) {
    const value = number(row[column]);
    if (value !== null) {
      sums.set(placeOf(row), (sums.get(placeOf(row)) ?? 0) + value);
      size += Math.abs(value);
    }
  }
  return {sums, size};
}

const positioner = ({types}, {axis}) => (isNumeric(types[axis]) ? row => number(row[axis]) : row => seconds(row[axis]));

/** If each row has a bar of its own, the label also has the row's other names, so that none is lost. */
function barLabeller({types, rows}, {axis, splits}) {
  const isOtherName = column => column !== axis && !splits.includes(column) && !axisKind(types[column]);
  const others = distinctCount(rows, [axis]) === rows.length ? [...types.keys()].filter(isOtherName) : [];
  return row => labelOf(row, [axis, ...others]).join(' · ');
}
