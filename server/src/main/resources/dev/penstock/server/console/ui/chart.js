// A uPlot chart of lines, which fills its box and takes its colours from the page.

import uPlot from 'uplot';
import {element} from '../base/dom.js';
import {short} from '../base/figures.js';

export const COLOUR_COUNT = 8;

const MINUTE = 60;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const MARGINS = {date: DAY, time: MINUTE, number: 1};
const DATE = '{YYYY}-{MM}-{DD}';

/** For ticks that are at least so many seconds apart: their label, and what is added when the year or the day changes. */
const TIME_LABELS = [
  [365 * DAY, '{YYYY}'],
  [28 * DAY, '{MMM}', '\n{YYYY}'],
  [DAY, '{D} {MMM}', '\n{YYYY}'],
  [MINUTE, '{HH}:{mm}', `\n${DATE}`, `\n${DATE}`],
  [1, '{HH}:{mm}:{ss}', `\n${DATE}`, `\n${DATE}`],
  [0.001, '{HH}:{mm}:{ss}.{fff}', `\n${DATE}`, `\n${DATE}`],
].map(([seconds, label, year = null, day = null]) => [seconds, label, year, null, day, null, null, null, 1]);

const token = name => getComputedStyle(document.body).getPropertyValue(`--${name}`);

export class Chart {
  root = element('div.chart');
  #plot;
  #observer;

  /**
   * `kind` is that of the horizontal axis: 'time', 'date' or 'number'. A `live` chart is in the browser's zone, and spans
   * at least `shortestSeconds`. Any other shows times as they were given, in seconds as if in UTC.
   */
  constructor({height, kind, labels, axisLabel = 'Time', firstColour = 0, shortestSeconds = 0, live = false}) {
    const isTime = kind !== 'number';
    const axis = {stroke: () => token('quiet'), font: `11px ${token('sans')}`, ticks: {show: false}};
    const range = ({data: [places]}, least, most) => {
      // Left to itself, uPlot gives a single point an axis of years.
      if (places.length === 1) {
        const margin = MARGINS[kind];
        return live
          ? [places[0] - Math.max(shortestSeconds, margin), places[0]]
          : [places[0] - margin, places[0] + margin];
      }
      return [Math.min(least, most - shortestSeconds), most];
    };
    this.#plot = new uPlot(
      {
        width: 0,
        height,
        padding: [8, 24, 0, 0],
        cursor: {y: false, drag: {x: !live}},
        tzDate: live ? undefined : seconds => uPlot.tzDate(new Date(seconds * 1000), 'Etc/UTC'),
        scales: {x: {time: isTime, range}, y: {range: fromZero}},
        axes: [
          {
            ...axis,
            grid: {show: false},
            size: isTime && !live ? 44 : 26,
            space: kind === 'date' ? roomForADay : 80,
            ...(isTime && {values: live ? TIME_LABELS.map(([seconds, label]) => [seconds, label]) : TIME_LABELS}),
          },
          {
            ...axis,
            grid: {stroke: () => token('line'), width: 1},
            size: 48,
            space: 34,
            values: (_plot, ticks) => ticks.map(short),
          },
        ],
        series: [
          {label: axisLabel, ...(isTime && {value: kind === 'date' ? DATE : `${DATE} {HH}:{mm}:{ss}`})},
          ...labels.map((label, index) => line(label, firstColour + index, labels.length === 1)),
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

function line(label, colourIndex, isAlone) {
  const colour = () => token(`colour-${colourIndex}`);
  return {
    label,
    stroke: colour,
    width: 2,
    fill: isAlone ? () => `${colour()}22` : undefined,
    points: {space: isAlone ? 40 : 24, size: 7, fill: colour},
  };
}

/** Dates have no hours, so their ticks are at least a day apart. */
const roomForADay = (_plot, _axis, least, most, pixels) => Math.max(60, (0.9 * pixels * DAY) / (most - least));

function fromZero(_plot, least, most) {
  return least || most ? uPlot.rangeNum(Math.min(0, least), Math.max(0, most), 0.1, true) : [0, 10];
}
