// A pipeline's rate and lag: the present figures, over the history that the server keeps.

import {element, update} from '../base/dom.js';
import {bytes, duration, whole} from '../base/figures.js';
import {Polled} from '../client/polled.js';
import {query} from '../client/server.js';
import {tabs} from '../ui/actions.js';
import {Chart} from '../ui/chart.js';

/** A young chart is this wide, so that its first points do not fill it. */
const SHORTEST_CHART_SECONDS = 60;

/** The step in which the server keeps each span. */
const STEPS = {'10 min': 5, Hour: 30, Day: 600};

const HISTORY = `
  SELECT toUnixTimestamp(event_time) AS time, rows_per_second, lag FROM system.kafka_history
  WHERE database = {database:String} AND table = {name:String} AND step_seconds = {step:UInt32} ORDER BY time`;

/** The choice holds for all pipelines. */
let span = '10 min';

export function charts({database, name}) {
  const heading = element('header');
  const rate = panel('Rows a second', 0);
  const lag = panel('Messages behind', 1);
  const history = new Polled(() => query(HISTORY, {database, name, step: STEPS[span]}), showHistory);

  function choose(label) {
    span = label;
    history.reload();
    showHistory();
  }

  function showHistory() {
    const points = history.value ?? [];
    const times = points.map(point => point.time);
    rate.chart.show([times, points.map(point => point.rows_per_second)]);
    lag.chart.show([times, points.map(point => point.lag)]);
    update(
      heading,
      element('h2', {}, history.error && !history.value ? `No history: ${history.error}` : 'Rate and lag'),
      element('div.buttons', {}, tabs(Object.keys(STEPS), span, choose)),
    );
  }

  showHistory();
  return {
    root: element('div.history', {}, heading, element('div.pair', {}, rate.root, lag.root)),
    refresh(pipeline) {
      const rows = pipeline.counters.rate('rows');
      rate.showFigure(
        rows === null ? '–' : whole(rows),
        rows === null ? '' : `${bytes(pipeline.counters.rate('bytes'))}/s`,
      );
      lag.showFigure(whole(pipeline.lag), lagRemark(pipeline));
      history.refresh();
    },
    close() {
      rate.chart.close();
      lag.chart.close();
    },
  };
}

function panel(title, colour) {
  const figure = element('p.figure');
  const chart = new Chart({
    height: 130,
    kind: 'time',
    labels: [title],
    firstColour: colour,
    shortestSeconds: SHORTEST_CHART_SECONDS,
    live: true,
  });
  return {
    chart,
    root: element('section.card', {}, element('h2', {}, title), figure, chart.root),
    showFigure: (value, remark) => update(figure, element('strong', {}, value), element('span.quiet', {}, remark)),
  };
}

function lagRemark({state, lag, lagSeconds}) {
  if (['idle', 'unknown', 'retrying'].includes(state) || (state === 'stopped' && lag === 0)) {
    return 'as far as is known';
  }
  if (state === 'awaiting_transaction') {
    return `behind an open transaction for ${duration(lagSeconds)}`;
  }
  return lag === 0 ? 'caught up' : `the oldest has waited ${duration(lagSeconds)}`;
}
