// One dead letter. Once it has left the queue, its card stays in place and tells why.

import {element} from '../base/dom.js';
import {bytes, counted} from '../base/figures.js';
import {pipelineLink} from '../base/links.js';
import {keyOf, present} from '../client/monitor.js';
import {button} from '../ui/actions.js';
import {discardOne, replayOne} from './commands.js';
import {mayDiscard, mayReplay, SHOWN_BYTES} from './queue.js';

/** `changing(work)` gives the handler of a button that changes the queue. */
export function letterCard(letter, changing) {
  const owner =
    present.pipelines.find(pipeline => pipeline.uuid === letter.table_uuid) ??
    present.pipelines.find(pipeline => pipeline.key === keyOf(letter.database, letter.table));
  const obstacle =
    letter.rows_kept > 0
      ? `It cannot be replayed, since ${counted(letter.rows_kept, 'row')} of it would land again.`
      : !owner && 'It cannot be replayed, since its table is gone.';
  const {outcome} = letter;
  return element(
    'article.card.letter',
    {class: outcome && 'settled'},
    element(
      'header',
      {},
      element(
        owner ? 'a' : 'span',
        {href: owner && pipelineLink(owner)},
        element('h3', {}, `${letter.database}.${letter.table}`),
      ),
      element('span.quiet', {}, `${new Date(letter.time / 1000).toISOString().slice(0, 19).replace('T', ' ')} UTC`),
      element(
        'div.buttons',
        {},
        mayDiscard() && button('button', 'Discard', !outcome && changing(() => discardOne(letter))),
        !obstacle &&
          mayReplay(owner) &&
          button('button', 'Replay', !outcome && changing(() => replayOne(owner, letter))),
      ),
    ),
    facts(letter),
    element('pre', {}, letter.is_text ? letter.message : letter.message.replace(/../g, '$& ')),
    [
      letter.kafka_tombstone === 1 && 'It is a tombstone.',
      !letter.is_text && 'It is not text, so its bytes are shown in hex.',
      letter.size > SHOWN_BYTES && `This is the first ${bytes(SHOWN_BYTES)} of ${bytes(letter.size)}.`,
      obstacle,
    ].map(remark => remark && element('p.quiet', {}, remark)),
    outcome
      ? element('p.outcome', {class: outcome.warning && 'warning'}, outcome.warning ?? outcome)
      : element('p.error', {}, letter.error),
  );
}

function facts(letter) {
  const pairs = [
    ['topic', letter.kafka_topic_name],
    ['partition', letter.kafka_partition],
    ['offset', letter.offset_text],
    ['key', letter.key],
    ...letter.headers,
  ];
  return element(
    'dl',
    {},
    pairs
      .filter(([, value]) => value !== '')
      .map(([name, value]) => element('div', {}, element('dt', {}, name), element('dd', {}, value))),
  );
}
