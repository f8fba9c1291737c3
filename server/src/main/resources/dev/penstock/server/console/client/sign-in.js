// The user and the password, which are kept for this tab alone.

import {element, update} from '../base/dom.js';
import {browserStorage, tabStorage} from '../base/storage.js';
import {post} from './http.js';

const KEY = 'credentials';

let credentials = tabStorage.get(KEY);
let asking;

/** Missing until someone signs in. The server then takes requests for those of `default`. */
export const currentCredentials = () => credentials;

/** Resolves once there are other credentials than the refused ones. Requests that fail together share one dialog. */
export async function requireSignIn(refused) {
  if (refused === credentials) {
    asking ??= ask({isRequired: true}).finally(() => {
      asking = undefined;
    });
    await asking;
  }
}

/** For a server that lets visitors in without a password, but has users who may do more. */
export async function signIn() {
  if (await ask({isRequired: false})) {
    location.reload();
  }
}

/** The editor's text and history go too, so that the next person at this browser does not find them. */
export function signOut() {
  tabStorage.clear();
  browserStorage.clear();
  location.reload();
}

/** Resolves to true once the server has accepted a user and a password, or to false if the dialog is dismissed. */
function ask({isRequired}) {
  const user = element('input', {
    name: 'user',
    autocomplete: 'username',
    autocapitalize: 'off',
    required: true,
    autofocus: true,
    value: credentials?.user ?? (isRequired && 'default'),
  });
  const password = element('input', {name: 'password', type: 'password', autocomplete: 'current-password'});
  const remark = element(
    'div',
    {},
    element(
      'p.quiet',
      {},
      isRequired && 'This server needs a password. ',
      'You stay signed in until you close the tab.',
    ),
  );
  const form = element(
    'form',
    {onsubmit: submit},
    element('h2', {}, 'Sign in to Penstock'),
    remark,
    element('label.field', {}, 'User', user),
    element('label.field', {}, 'Password', password),
    element(
      'div.buttons',
      {},
      !isRequired && element('button', {type: 'button', onclick: () => dialog.close()}, 'Cancel'),
      element('button.primary', {}, 'Sign in'),
    ),
  );
  const dialog = element('dialog', {'aria-label': 'Sign in'}, form);
  let isAccepted = false;

  async function submit(event) {
    event.preventDefault();
    const given = {user: user.value, password: password.value};
    try {
      await post('SELECT 1', {}, given);
      credentials = given;
      tabStorage.set(KEY, given);
      isAccepted = true;
      dialog.close();
    } catch (error) {
      const reason = error.refusesLogin ? 'The server refused that user and password.' : error.message;
      update(remark, element('p.error', {role: 'alert'}, reason));
    }
  }

  return new Promise(resolve => {
    dialog.onclose = () => {
      if (isRequired && !isAccepted) {
        // Nothing works without a user, so Escape does not dismiss the dialog.
        dialog.showModal();
      } else {
        dialog.remove();
        resolve(isAccepted);
      }
    };
    document.body.append(dialog);
    dialog.showModal();
    user.select();
  });
}
