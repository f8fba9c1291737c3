// The dead letters of one pipeline or of all. The list changes only when asked, so no letter moves under the pointer.

import {element, update} from '../base/dom.js';
import {whole} from '../base/figures.js';
import {lettersLink} from '../base/links.js';
import {present, refresh} from '../client/monitor.js';
import {action, button} from '../ui/actions.js';
import {letterCard} from './card.js';
import {replayMatching} from './commands.js';
import {matching, mayReplay, newest} from './queue.js';

const PAGE_SIZE = 50;
const TYPING_PAUSE_MILLIS = 250;

export function lettersPage(first) {
  let pipeline = first;
  let limit = PAGE_SIZE;
  let loads = 0;
  let typing;
  /** `{letters}` or `{failure}`, with the `count` of the queue at that time. Missing until the first answer. */
  let loaded;
  const heading = element('header');
  const list = element('div.stack');
  const search = element('input.search', {
    type: 'search',
    placeholder: 'Search messages, keys and errors',
    'aria-label': 'Search',
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(load, TYPING_PAUSE_MILLIS);
    },
  });
  const count = () => (pipeline ?? present).letterCount;

  async function load() {
    const turn = ++loads;
    const answer = {count: count()};
    try {
      answer.letters = await newest(matching(pipeline, search.value), limit + 1);
    } catch (error) {
      answer.failure = error.message;
    }
    if (turn === loads) {
      loaded = answer;
      draw();
    }
  }

  function loadOlder() {
    limit += PAGE_SIZE;
    load();
  }

  const changingOne = work =>
    action(async () => {
      const outcome = await work();
      await refresh();
      loaded.count = count();
      draw();
      return outcome;
    });

  const replayAll = action(async () => {
    const outcome = await replayMatching(pipeline, search.value);
    await refresh();
    await load();
    return outcome;
  });

  function draw() {
    const hasChanged = loaded && loaded.count !== count();
    update(
      heading,
      element('h1', {}, 'Dead letters'),
      element(
        'div.buttons',
        {},
        chooser(pipeline),
        element(
          'button',
          {class: hasChanged && 'changed', title: hasChanged && 'The queue has changed', onclick: load},
          'Refresh',
        ),
        pipeline && mayReplay(pipeline) && button('button.primary', 'Replay all', count() > 0 && replayAll),
      ),
    );
    update(
      list,
      loaded?.failure && element('p.error', {}, loaded.failure),
      loaded?.letters?.length === 0 && nothing(search.value !== ''),
      loaded?.letters?.slice(0, limit).map(letter => letterCard(letter, changingOne)),
      loaded?.letters?.length > limit && element('button.wide', {onclick: loadOlder}, 'Show older ones'),
    );
  }

  load();
  return {
    title: 'Dead letters',
    root: element('div.stack', {}, heading, search, list),
    refresh(latest) {
      pipeline = latest;
      const isEmptyAndOld = loaded?.letters?.length === 0 && loaded.count !== count();
      if (present.failure === '' && (loaded?.failure || isEmptyAndOld)) {
        load();
      }
      draw();
    },
    close: () => clearTimeout(typing),
  };
}

function chooser(chosen) {
  const option = (pipeline, text) =>
    element('option', {value: lettersLink(pipeline), selected: pipeline?.key === chosen?.key}, text);
  return element(
    'select.chooser',
    {'aria-label': 'Pipeline', onchange: event => location.assign(event.target.value)},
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
