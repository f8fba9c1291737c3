// Leads from a broker's address to a running pipeline, step by step.

import {element, update} from '../base/dom.js';
import {arrivalStep} from './arrival-step.js';
import {columnsStep} from './columns-step.js';
import {connectStep} from './connect-step.js';
import {newDraft} from './draft.js';
import {reviewStep} from './review-step.js';
import {topicStep} from './topic-step.js';

/** `open(draft, {back, next, restart})` returns `{root, refresh()}`. */
const STEPS = [
  {title: 'Connect', open: connectStep},
  {title: 'Topic', open: topicStep},
  {title: 'Columns', open: columnsStep},
  {title: 'Review', open: reviewStep},
  {title: 'Rows', open: arrivalStep},
];

export function newPipelinePage() {
  let draft = newDraft();
  const progress = element('ol.steps');
  const body = element('div.step', {tabindex: -1});
  let step;

  function show(index) {
    const moves = {back: () => move(index - 1), next: () => move(index + 1), restart};
    step = STEPS[index].open(draft, moves);
    body.replaceChildren(step.root);
    update(
      progress,
      STEPS.map(({title}, each) =>
        element(
          each < index ? 'li.done' : 'li',
          {'aria-current': each === index && 'step'},
          element('span', {}, title),
        ),
      ),
    );
  }

  function restart() {
    draft = newDraft();
    move(0);
  }

  function move(index) {
    show(index);
    step.refresh();
    body.focus({preventScroll: true});
    scrollTo(0, 0);
  }

  show(0);
  return {
    title: 'New pipeline',
    root: element('div.stack.wizard', {}, element('header', {}, element('h1', {}, 'New pipeline'), progress), body),
    refresh: () => step.refresh(),
  };
}
