// One Kafka table: its flow, its figures, its partitions, and the buttons that steer it.

import {element, update} from '../base/dom.js';
import {present} from '../client/monitor.js';
import {charts} from './charts.js';
import {heading} from './controls.js';
import {drift} from './drift.js';
import {flow} from './flow.js';
import {partitions} from './partitions.js';

export function pipelinePage(first) {
  const top = element('div.stack');
  const bottom = element('div.stack');
  const figures = charts(first);
  const unknownKeys = drift(first);
  return {
    title: first.name,
    root: element('div.stack', {}, top, figures.root, unknownKeys.root, bottom),
    refresh(pipeline) {
      update(top, heading(pipeline), element('section.card.flow', {}, flow(pipeline, present.tables)));
      figures.refresh(pipeline);
      unknownKeys.refresh(pipeline);
      update(bottom, partitions(pipeline), stages(pipeline.counters.shares()));
    },
    close: figures.close,
  };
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
