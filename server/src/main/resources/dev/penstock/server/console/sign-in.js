// The user and the password, which are kept for this tab alone.

import {element} from './dom.js';

const KEY = 'penstock-credentials';

let asking;

const stored = () => JSON.parse(sessionStorage.getItem(KEY));

/** A header holds bytes, so text goes as its UTF-8. */
const asBytes = text => String.fromCharCode(...new TextEncoder().encode(text));

export const currentUser = () => stored()?.user;

export function credentialHeaders() {
  const credentials = stored();
  return credentials
    ? {'X-ClickHouse-User': asBytes(credentials.user), 'X-ClickHouse-Key': asBytes(credentials.password)}
    : {};
}

export function signOut() {
  sessionStorage.removeItem(KEY);
  location.reload();
}

/** Resolves once there are other credentials to try than these headers. Requests that fail together share one dialog. */
export async function signIn(refused) {
  if (JSON.stringify(refused) === JSON.stringify(credentialHeaders())) {
    await (asking ??= ask().finally(() => (asking = undefined)));
  }
}

function ask() {
  const earlier = stored();
  const user = element('input', {
    name: 'user',
    autocomplete: 'username',
    required: true,
    value: earlier?.user ?? 'default',
  });
  const password = element('input', {
    name: 'password',
    type: 'password',
    autocomplete: 'current-password',
    autofocus: true,
  });
  return new Promise(resolve => {
    const onsubmit = event => {
      event.preventDefault();
      sessionStorage.setItem(KEY, JSON.stringify({user: user.value, password: password.value}));
      dialog.remove();
      resolve();
    };
    const dialog = element(
      'dialog.sign-in',
      {},
      element(
        'form',
        {onsubmit},
        element('h2', {}, 'Sign in to Penstock'),
        earlier
          ? element('p.error', {role: 'alert'}, 'The server refused that user and password.')
          : element('p.quiet', {}, 'This server needs a password. It is forgotten when you close the tab.'),
        element('label', {}, 'User', user),
        element('label', {}, 'Password', password),
        element('button.primary', {}, 'Sign in'),
      ),
    );
    // Nothing works without them, so Escape does not dismiss it.
    dialog.onclose = () => dialog.showModal();
    document.body.append(dialog);
    dialog.showModal();
  });
}
