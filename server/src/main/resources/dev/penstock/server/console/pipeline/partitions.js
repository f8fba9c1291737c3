// The table of a pipeline's partitions.

import {element} from '../base/dom.js';
import {duration, whole} from '../base/figures.js';

const NUMBERS = ['Position', 'End', 'Lag', 'Oldest', 'Rows read'];

export function partitions(pipeline) {
  const troubledFirst = pipeline.partitions.toSorted((a, b) => (b.last_error !== '') - (a.last_error !== ''));
  return element(
    'section.card',
    {},
    element('h2', {}, 'Partitions on this node'),
    troubledFirst.length === 0
      ? element('p.quiet', {}, whyNone(pipeline))
      : element(
          'div.scroll',
          {},
          element(
            'table.partitions.stacked',
            {},
            element(
              'thead',
              {},
              element(
                'tr',
                {},
                element('th', {}, 'Topic'),
                element('th', {}, 'Partition'),
                element('th', {}, 'State'),
                NUMBERS.map(title => element('th.number', {}, title)),
              ),
            ),
            troubledFirst.map((partition, index) => rows(partition, troubledFirst[index + 1])),
          ),
        ),
  );
}

function whyNone({hasViews, state}) {
  if (state === 'unknown') {
    return 'To see them, you need SELECT on system.kafka_consumers_info.';
  }
  if (hasViews && state === 'stopped') {
    return 'The table is stopped, and has not joined its consumer group. Start it to go on.';
  }
  return hasViews
    ? 'This node has no partition. It is still joining the consumer group, or other members have them all.'
    : 'Nothing is read until a materialized view selects from this table. Create one in the SQL editor.';
}

/** An outage gives all partitions the same error, which is shown once, under the last of them. */
function rows(partition, next) {
  const {topic, state, offset, end_offset, lag, lag_seconds, rows_read, last_error} = partition;
  const isKnown = partition.partition >= 0;
  const numbers = [
    whole(offset),
    whole(end_offset),
    whole(lag),
    lag > 0 ? duration(lag_seconds) : '–',
    whole(rows_read),
  ];
  return element(
    'tbody',
    {},
    element(
      'tr',
      {},
      element('td.name', {}, topic || '–'),
      element('td', {'data-label': 'Partition'}, isKnown ? partition.partition : '–'),
      element('td', {'data-label': 'State'}, element(`span.state.${state}`, {}, state)),
      numbers.map((text, index) => element('td.number', {'data-label': NUMBERS[index]}, isKnown ? text : '–')),
    ),
    last_error !== '' &&
      last_error !== next?.last_error &&
      element('tr.remark', {}, element('td', {colspan: 3 + NUMBERS.length}, element('p.error', {}, last_error))),
  );
}
