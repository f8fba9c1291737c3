// One Kafka table: its flow, its figures, its partitions, and the buttons that steer it.

import {element, update} from '../base/dom.js';
import {bytes, duration, whole} from '../base/figures.js';
import {present} from '../client/monitor.js';
import {Chart} from '../ui/chart.js';
import {heading} from './controls.js';
import {flow} from './flow.js';
import {partitions} from './partitions.js';

/** A young chart is this wide, so that its first points do not fill it. */
const SHORTEST_CHART_SECONDS = 60;

export function pipelinePage({name}) {
  const top = element('div.stack');
  const bottom = element('div.stack');
  const rate = panel('Rows a second', 0);
  const lag = panel('Messages behind', 1);
  return {
    title: name,
    root: element('div.stack', {}, top, element('div.pair', {}, rate.root, lag.root), bottom),
    refresh(pipeline) {
      const {history} = pipeline;
      const rows = history.rate('rows');
      update(top, heading(pipeline), element('section.card.flow', {}, flow(pipeline, present.tables)));
      rate.show(
        history.points,
        'rate',
        rows === null ? '–' : whole(rows),
        rows === null ? '' : `${bytes(history.rate('bytes'))}/s`,
      );
      lag.show(history.points, 'lag', whole(pipeline.lag), lagRemark(pipeline));
      update(bottom, partitions(pipeline), stages(history.shares()));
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
    show(points, key, value, remark) {
      update(figure, element('strong', {}, value), element('span.quiet', {}, remark));
      chart.show([points.map(point => point.seconds), points.map(point => point[key])]);
    },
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

function stages(shares) {
  const percent = share => `${(share * 100).toFixed(1)}%`;
  return (
    shares.length > 0 &&
    element(
      'section.card',
      {},
      element('h2', {}, 'Where the consumers’ time goes'),
      element(
        'div.shares',
        {},
        shares.map(({stage, share}) => element(`span.${stage}`, {style: `width: ${percent(share)}`})),
      ),
      element(
        'ul.key',
        {},
        shares.map(({stage, share}) =>
          element(
            'li',
            {},
            element(`span.dot.${stage}`),
            stage === 'poll' ? 'poll and wait' : stage,
            element('b', {}, percent(share)),
          ),
        ),
      ),
    )
  );
}
