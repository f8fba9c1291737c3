// The dead letters of one pipeline or of all, with the buttons that replay and discard them.

import {action, confirm} from './actions.js';
import {element, update} from './dom.js';
import {bytes, counted, whole} from './figures.js';
import {discard, newest, replay, SHOWN_BYTES} from './letter-queue.js';
import {lettersLink, pipelineLink} from './links.js';
import {keyOf, present, refresh} from './monitor.js';

const PAGE_SIZE = 50;

export function lettersPage(first) {
  let pipeline = first;
  let limit = PAGE_SIZE;
  let loads = 0;
  let loadedCount = present.letterCount;
  const heading = element('header');
  const news = element('div');
  const list = element('div.stack');
  const search = element('input.search', {
    type: 'search',
    placeholder: 'Search messages, keys and errors',
    'aria-label': 'Search',
    onchange: load,
  });

  // The list changes only when asked, so that no letter moves under the pointer.
  async function load() {
    const turn = ++loads;
    loadedCount = present.letterCount;
    const content = await newest(pipeline, search.value, limit + 1).then(cards, error => [
      element('p.error', {}, error.message),
    ]);
    if (turn === loads) {
      list.replaceChildren(...content);
      update(news);
    }
  }

  function cards(letters) {
    const more = () => {
      limit += PAGE_SIZE;
      load();
    };
    return letters.length === 0
      ? [nothing(search.value !== '')]
      : letters.map((letter, index) =>
          index < limit ? card(letter, changing) : element('button', {onclick: more}, 'Show older ones'),
        );
  }

  const changing = work =>
    action(async () => {
      const outcome = await work();
      await refresh();
      await load();
      return outcome;
    });

  load();
  return {
    title: 'Dead letters',
    root: element('div.stack', {}, heading, search, news, list),
    refresh(latest) {
      pipeline = latest;
      update(
        heading,
        element('h1', {}, 'Dead letters'),
        element(
          'div.buttons',
          {},
          chooser(pipeline),
          pipeline?.letterCount > 0 &&
            element('button.primary', {onclick: changing(() => replayAll(pipeline))}, 'Replay all'),
        ),
      );
      update(
        news,
        loadedCount !== present.letterCount &&
          element('button.wide', {onclick: load}, 'The letters have changed. Show them as they are now'),
      );
    },
  };
}

function chooser(chosen) {
  const option = (pipeline, text) =>
    element('option', {value: lettersLink(pipeline), selected: pipeline === chosen}, text);
  return element(
    'select',
    {'aria-label': 'Pipeline', onchange: event => (location.hash = event.target.value)},
    option(undefined, `All pipelines (${whole(present.letterCount)})`),
    present.pipelines.map(pipeline =>
      option(pipeline, `${pipeline.database}.${pipeline.name} (${whole(pipeline.letterCount)})`),
    ),
  );
}

function nothing(isSearch) {
  return element(
    'section.card.empty',
    {},
    element('h3', {}, isSearch ? 'No letter holds that text' : 'No dead letters'),
    !isSearch &&
      element(
        'p.quiet',
        {},
        'A bad message is kept here when you skip it, or when its table has ',
        element('code', {}, "kafka_handle_error_mode = 'dead_letter_queue'"),
        '. Mend the table or the view, and replay it.',
      ),
  );
}

function card(letter, changing) {
  const owner =
    present.pipelines.find(pipeline => pipeline.uuid === letter.table_uuid) ??
    present.pipelines.find(pipeline => pipeline.key === keyOf(letter.database, letter.table));
  const obstacle =
    letter.rows_kept > 0
      ? `It cannot be replayed, since ${counted(letter.rows_kept, 'row')} of it would land again.`
      : !owner && 'It cannot be replayed, since its table is gone.';
  const facts = [
    ['topic', letter.kafka_topic_name],
    ['partition', letter.kafka_partition],
    ['offset', letter.offset_text],
    ['key', letter.key],
    ...letter.headers,
  ];
  return element(
    'article.card.letter',
    {},
    element(
      'header',
      {},
      element(
        owner ? 'a' : 'span',
        {href: owner && pipelineLink(owner)},
        element('h3', {}, `${letter.database}.${letter.table}`),
      ),
      element('span.quiet', {}, `${letter.event_time} UTC`),
      element(
        'div.buttons',
        {},
        element('button', {onclick: changing(() => discardOne(letter))}, 'Discard'),
        !obstacle && element('button', {onclick: changing(async () => outcome(await replay(owner, letter)))}, 'Replay'),
      ),
    ),
    element(
      'dl',
      {},
      facts
        .filter(([, value]) => value !== '')
        .map(([name, value]) => element('div', {}, element('dt', {}, name), element('dd', {}, value))),
    ),
    element('pre', {}, letter.is_text ? letter.message : letter.message.replace(/../g, '$& ')),
    [
      letter.kafka_tombstone === 1 && 'It is a tombstone.',
      !letter.is_text && 'It is not text, so its bytes are shown in hex.',
      letter.size > SHOWN_BYTES && `This is the first ${bytes(SHOWN_BYTES)} of ${bytes(letter.size)}.`,
      obstacle,
    ].map(remark => remark && element('p.quiet', {}, remark)),
    element('p.error', {}, letter.error),
  );
}

async function replayAll(pipeline) {
  const agreed = await confirm(
    `Replay all letters of ${pipeline.name}?`,
    'They go through today’s table and views. Those that pass land and leave this list, and the others stay.',
    'Replay',
  );
  return agreed && outcome(await replay(pipeline));
}

async function discardOne(letter) {
  if (await confirm('Discard this letter?', 'It is deleted for good, and its message never lands.', 'Discard')) {
    await discard(letter);
    return 'The letter is discarded.';
  }
}

function outcome({passed, left}) {
  return (
    `${counted(passed, 'letter')} passed.` +
    (left > 0 ? ` ${whole(left)} did not, and ${left === 1 ? 'stays' : 'stay'} here.` : '')
  );
}
