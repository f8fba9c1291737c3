// A chart of bars. They lie on their side, so that each has room for its whole label, also on a phone.

import {element} from '../base/dom.js';

const VALUE = new Intl.NumberFormat('en', {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 3,
  roundingPriority: 'morePrecision',
});

const tone = index => `--tone: var(--colour-${index})`;

export function bars({places, series}) {
  const all = series.flatMap(({values}) => values.filter(value => value !== undefined));
  const least = Math.min(0, ...all);
  const span = Math.max(0, ...all) - least || 1;
  const bar = (value, index) =>
    value !== undefined &&
    element(
      'div.bar',
      {
        title: series[index].label,
        style: `${tone(index)}; --start: ${(Math.min(0, value) - least) / span}; --length: ${Math.abs(value) / span}`,
      },
      VALUE.format(value),
    );
  return element(
    'div',
    {},
    element(
      'ul.key',
      {},
      series.map(({label}, index) => element('li', {}, element('span.dot', {style: tone(index)}), label)),
    ),
    element(
      'dl.bars',
      {},
      places.map((place, row) => [
        element('dt', {}, place),
        element(
          'dd',
          {},
          series.map(({values}, index) => bar(values[row], index)),
        ),
      ]),
    ),
  );
}
