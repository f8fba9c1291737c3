// What surrounds a statement that a button sends: the question before it, and the notice after it.

import {element} from '../base/dom.js';

const NOTICE_MILLIS = 6000;

let isBusy = false;

/** Ignores the second click of a double click, which may land on something that the first has put there. */
export const singleClick = handler => event => (event?.detail > 1 ? undefined : handler());

/**
 * One action runs at a time. The work returns a text for a notice of success, `{warning: text}` if it did not do what
 * was asked, or nothing if it was called off. Only a notice of success goes away by itself.
 */
export const action = work =>
  singleClick(async () => {
    if (isBusy) {
      return;
    }
    setBusy(true);
    try {
      const outcome = await work();
      if (outcome?.warning) {
        notify('warning', outcome.warning);
      } else if (outcome) {
        const notice = notify('done', outcome);
        setTimeout(() => notice.remove(), NOTICE_MILLIS);
      }
    } catch (error) {
      notify('failed', error.message);
    } finally {
      setBusy(false);
    }
  });

/** A button that keeps its place, and the keyboard's focus, while it has no handler. */
export const button = (tag, label, onclick) =>
  element(tag, {'aria-disabled': !onclick && 'true', onclick: onclick || undefined}, label);

/** Buttons of which one is chosen. */
export const tabs = (labels, chosen, choose) =>
  element(
    'div.tabs',
    {},
    labels.map(label =>
      element('button', {'aria-pressed': String(label === chosen), onclick: () => choose(label)}, label),
    ),
  );

function setBusy(value) {
  isBusy = value;
  document.body.classList.toggle('busy', value);
}

export function notify(kind, text) {
  const notice = element(
    `div.notice.${kind}`,
    {},
    element('span', {}, text),
    element('button.plain', {'aria-label': 'Dismiss', onclick: () => notice.remove()}, '×'),
  );
  document.getElementById('notices').replaceChildren(notice);
  return notice;
}

/** Resolves to whether the user agrees. */
export function confirm(question, consequence, verb) {
  return new Promise(resolve => {
    const dialog = element(
      'dialog',
      {'aria-label': question},
      element('h2', {}, question),
      element('p', {}, consequence),
      element(
        'div.buttons',
        {},
        element('button', {onclick: () => dialog.close()}, 'Cancel'),
        element('button.primary', {onclick: singleClick(() => dialog.close(verb))}, verb),
      ),
    );
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === verb);
    };
    document.body.append(dialog);
    dialog.showModal();
  });
}
