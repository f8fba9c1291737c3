// A pipeline's heading, with the buttons that steer it.

import {element} from '../base/dom.js';
import {counted} from '../base/figures.js';
import {lettersLink} from '../base/links.js';
import {quoteTable} from '../base/quoting.js';
import {present, refresh} from '../client/monitor.js';
import {may} from '../client/rights.js';
import {command} from '../client/server.js';
import {action, button, confirm} from '../ui/actions.js';

const SKIP_OUTCOMES = {
  skipped: 'is skipped, and is among the dead letters',
  marked: 'will be skipped when the table reads again',
  gap: 'is given up with its corrupt batch, and is recorded as a gap',
};

export function heading(pipeline) {
  const {database, name, state, stream, letterCount} = pipeline;
  const maySteer = may(`SYSTEM STREAMING ENGINES ON ${quoteTable(pipeline)}`);
  const reason = pipeline.partitions.find(partition => partition.last_error !== '')?.last_error;
  const steer = (verb, outcome) =>
    action(async () => {
      await command(`SYSTEM ${verb} ${quoteTable(pipeline)}`);
      await refresh();
      return `${name} is ${outcome} on this node.`;
    });
  return element(
    'header',
    {},
    element('h1', {}, element('span.quiet', {}, `${database}.`), name),
    element(`span.state.${state}`, {}, state),
    element(
      'div.buttons',
      {},
      element(
        'a.button',
        {href: lettersLink(pipeline), hidden: letterCount === 0},
        counted(letterCount, 'dead letter'),
      ),
      maySteer && [
        element(
          'button.primary',
          {hidden: state !== 'blocked', onclick: action(() => skip(pipeline))},
          'Skip bad messages',
        ),
        // Two buttons, since one that changed its meaning would let a second click undo the first.
        element(
          'div.switch',
          {},
          button(
            stream.is_stopped ? 'button.primary' : 'button',
            'Start',
            stream.is_stopped && steer('START', 'started'),
          ),
          button('button', 'Stop', !stream.is_stopped && steer('STOP', 'stopped')),
        ),
      ],
    ),
    reason && element('p.error.reason', {}, reason),
  );
}

const place = ({topic, partition, offset}) => `Offset ${offset} of ${topic}, partition ${partition},`;

const blockages = pipeline => (pipeline?.partitions ?? []).filter(({state}) => state === 'blocked').map(place);

async function skip(pipeline) {
  const shown = blockages(pipeline);
  const agreed = await confirm(
    `Skip what blocks ${pipeline.name}?`,
    'Each message that blocks a partition becomes a dead letter, which can be replayed later. ' +
      'The messages of a corrupt batch are given up, and recorded as a gap. Reading goes on after them.',
    'Skip',
  );
  if (!agreed) {
    return undefined;
  }
  await refresh();
  if (blockages(present.pipelines.find(({key}) => key === pipeline.key)).some(each => !shown.includes(each))) {
    return {warning: 'Nothing was skipped, since another message now blocks the table. Look at its error first.'};
  }
  const skipped = await command(`SYSTEM SKIP KAFKA ${quoteTable(pipeline)}`);
  await refresh();
  return skipped.length === 0
    ? {warning: 'Nothing was skipped, since nothing blocks the table any more.'}
    : skipped.map(row => `${place(row)} ${SKIP_OUTCOMES[row.outcome]}.`).join('\n');
}
