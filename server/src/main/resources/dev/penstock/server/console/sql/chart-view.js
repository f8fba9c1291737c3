// A result as a chart, under the controls that choose its axis and its series.

import {element, update} from '../base/dom.js';
import {tabs} from '../ui/actions.js';
import {Chart} from '../ui/chart.js';
import {bars} from './bars.js';
import {guess, plot} from './plot.js';
import {axisKind, isNumeric} from './types.js';

const HEIGHT_PIXELS = 320;

export class ChartView {
  #controls = element('div.chart-controls');
  #drawing = element('div');
  root = element('div', {}, this.#controls, this.#drawing);
  #result;
  #preference;
  #lines;

  /** What the user chooses is kept in the preference's `choice`. */
  constructor(result, preference) {
    this.#result = result;
    this.#preference = preference;
    this.#show(preference.choice ?? guess(result));
  }

  close() {
    this.#lines?.close();
    this.#lines = undefined;
  }

  #show(choice) {
    const change = changes => {
      this.#preference.choice = {...choice, ...changes};
      this.#show(this.#preference.choice);
    };
    update(this.#controls, controls(this.#result, choice, change));
    this.close();
    this.#drawing.replaceChildren(...this.#draw(choice));
  }

  #draw(choice) {
    const {names, types, rows} = this.#result;
    const {places, series, remarks} = plot(this.#result, choice);
    if (series.length === 0) {
      const reason =
        rows.length === 0 ? 'The result has no rows.' : 'A chart needs an axis, and a column of numbers as its values.';
      return [element('p.empty.quiet', {}, reason)];
    }
    if (choice.style === 'Lines') {
      this.#lines = new Chart({
        height: HEIGHT_PIXELS,
        kind: axisKind(types[choice.axis]),
        axisLabel: names[choice.axis],
        labels: series.map(({label}) => label),
      });
      this.#lines.show([places, ...series.map(({values}) => values)]);
    }
    return [this.#lines?.root ?? bars({places, series}), element('p.quiet.remarks', {}, remarks.join(' '))];
  }
}

function controls({names, types}, {style, axis, values, splits}, change) {
  const without = (columns, column) => columns.filter(each => each !== column);
  const toggled = (columns, column) =>
    columns.includes(column) ? without(columns, column) : [...columns, column].sort((a, b) => a - b);
  const chooseAxis = column =>
    change({
      axis: column,
      style: axisKind(types[column]) ? style : 'Bars',
      values: without(values, column),
      splits: without(splits, column),
    });
  const chips = (title, columns, chosen, toggle) =>
    element(
      'div.chips',
      {role: 'group', 'aria-label': title},
      element('span', {}, title),
      columns.map(column =>
        element(
          'button',
          {'aria-pressed': String(chosen.includes(column)), onclick: () => toggle(column)},
          names[column],
        ),
      ),
    );
  const others = without([...names.keys()], axis);
  return [
    element(
      'label.chips',
      {},
      element('span', {}, 'Axis'),
      element(
        'select',
        {onchange: event => chooseAxis(event.target.selectedIndex)},
        names.map((name, column) => element('option', {selected: column === axis}, name)),
      ),
    ),
    chips(
      'Values',
      others.filter(column => isNumeric(types[column])),
      values,
      column => change({values: toggled(values, column), splits: without(splits, column)}),
    ),
    chips('Series by', others, splits, column =>
      change({splits: toggled(splits, column), values: without(values, column)}),
    ),
    axisKind(types[axis]) && tabs(['Lines', 'Bars'], style, chosen => change({style: chosen})),
  ];
}
