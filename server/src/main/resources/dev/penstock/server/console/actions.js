// What surrounds a statement that a button sends: the question before it, and the notice after it.

import {element} from './dom.js';

const NOTICE_MILLIS = 6000;

let busy = false;

/** One action runs at a time. It returns what to tell the user, or nothing if it was called off. */
export const action = work => async () => {
  if (busy) {
    return;
  }
  setBusy(true);
  try {
    const outcome = await work();
    if (outcome) {
      const notice = notify('done', outcome);
      setTimeout(() => notice.remove(), NOTICE_MILLIS);
    }
  } catch (error) {
    notify('failed', error.message);
  } finally {
    setBusy(false);
  }
};

function setBusy(value) {
  busy = value;
  document.body.classList.toggle('busy', value);
}

function notify(kind, text) {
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
      {},
      element('h2', {}, question),
      element('p', {}, consequence),
      element(
        'div.buttons',
        {},
        element('button', {onclick: () => dialog.close()}, 'Cancel'),
        element('button.primary', {onclick: () => dialog.close(verb)}, verb),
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
