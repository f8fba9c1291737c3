// A uPlot chart that fills its box and takes its colours from the page.

import {element} from './dom.js';
import {short} from './figures.js';
import uPlot from './uplot.js';

export const COLOUR_COUNT = 8;

const LONGEST_LABEL = 16;
const CLOCK = new Intl.DateTimeFormat('en-GB', {timeStyle: 'medium'});

const token = name => getComputedStyle(document.body).getPropertyValue('--' + name);

export class Chart {
  root = element('div.chart');
  #plot;
  #observer;

  /**
   * `kind` is that of the horizontal axis: 'time', 'number', or 'category', which draws bars named by `categories`.
   * A `live` chart is in the browser's zone. Any other shows times as they were given, in seconds as if in UTC.
   */
  constructor({
    height,
    kind,
    labels,
    axisLabel = 'Time',
    categories,
    firstColour = 0,
    shortestSeconds = 0,
    live = false,
  }) {
    const axis = {stroke: () => token('quiet'), font: `11px ${token('sans')}`, ticks: {show: false}};
    const horizontal = {...axis, grid: {show: false}, size: 26, space: 90};
    const first = {label: axisLabel};
    let range = (plot, least, most) => [Math.min(least, most - shortestSeconds), most];
    if (kind === 'category') {
      range = () => [-0.5, categories.length - 0.5];
      horizontal.incrs = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000];
      horizontal.values = (plot, ticks) => ticks.map(tick => shorten(categories[tick] ?? ''));
      first.value = (plot, index) => categories[index] ?? '';
    } else if (live) {
      horizontal.values = (plot, ticks) => ticks.map(tick => CLOCK.format(tick * 1000));
      first.value = (plot, seconds) => (seconds === null ? '' : CLOCK.format(seconds * 1000));
    } else {
      range = undefined;
      horizontal.size = 40;
      first.value = kind === 'time' ? '{YYYY}-{MM}-{DD} {HH}:{mm}:{ss}' : undefined;
    }
    this.#plot = new uPlot(
      {
        width: 0,
        height,
        padding: [8, 24, 0, 0],
        cursor: {y: false, drag: {x: !live && kind !== 'category'}},
        tzDate: live ? undefined : seconds => uPlot.tzDate(new Date(seconds * 1000), 'Etc/UTC'),
        scales: {x: {time: kind === 'time', range}, y: {range: fromZero}},
        axes: [
          horizontal,
          {
            ...axis,
            grid: {stroke: () => token('line'), width: 1},
            size: 48,
            space: 34,
            values: (plot, ticks) => ticks.map(short),
          },
        ],
        series: [
          first,
          ...labels.map((label, index) =>
            series(label, firstColour + index, kind === 'category' && bars(index, labels.length), labels.length === 1),
          ),
        ],
      },
      [[], ...labels.map(() => [])],
      this.root,
    );
    this.root.classList.toggle('live', live);
    this.#observer = new ResizeObserver(() => this.#plot.setSize({width: this.root.clientWidth, height}));
    this.#observer.observe(this.root);
  }

  /** The horizontal values in rising order, then those of each series. */
  show(columns) {
    this.#plot.setData(columns);
  }

  close() {
    this.#observer.disconnect();
    this.#plot.destroy();
  }
}

function series(label, colourIndex, paths, isAlone) {
  const colour = () => token('colour-' + colourIndex);
  return paths
    ? {label, paths, stroke: colour, fill: colour, points: {show: false}}
    : {
        label,
        stroke: colour,
        width: 2,
        fill: isAlone ? () => colour() + '22' : undefined,
        points: {space: isAlone ? 60 : 30, fill: colour},
      };
}

/** The bars of several series stand side by side. */
function bars(index, count) {
  const width = 0.7 / count;
  return uPlot.paths.bars({
    disp: {
      x0: {unit: 1, values: plot => plot.data[0].map(x => x - 0.35 + index * width)},
      size: {unit: 1, values: () => [width]},
    },
  });
}

function fromZero(plot, least, most) {
  return least || most ? uPlot.rangeNum(Math.min(0, least), Math.max(0, most), 0.1, true) : [0, 10];
}

const shorten = text => (text.length > LONGEST_LABEL ? text.slice(0, LONGEST_LABEL - 1) + '…' : text);
