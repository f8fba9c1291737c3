// What the editor remembers: its text, and the scripts that were run.

import {browserStorage, tabStorage} from '../base/storage.js';

const MOST_SCRIPTS = 100;
const LONGEST_SCRIPT = 20_000;

/** What may come with a password, a key or a token. It errs on the side of forgetting. */
const SECRET =
  /passw|sasl_p|secret|jaas|pem\b|identified|crypt|credential|_key\s*=|session_token|\bheaders\s*[(.]|\bparam_|:\/\/|\b(s3|disk|http)\s*\(/i;

/** Each tab has its own text. A new tab starts with the latest that holds no secret. */
export const loadDraft = () => tabStorage.get('draft') ?? browserStorage.get('draft') ?? {text: '', cursor: 0};

export function saveDraft(draft) {
  tabStorage.set('draft', draft);
  if (SECRET.test(draft.text)) {
    // What was saved a moment ago may hold the start of the secret.
    browserStorage.remove('draft');
  } else {
    browserStorage.set('draft', draft);
  }
}

/** The newest first, each as `{script, millis}`. */
export const loadHistory = () => browserStorage.get('history') ?? [];

export function addToHistory(script) {
  if (script.length <= LONGEST_SCRIPT && !SECRET.test(script)) {
    const others = loadHistory().filter(entry => entry.script !== script);
    browserStorage.set('history', [{script, millis: Date.now()}, ...others].slice(0, MOST_SCRIPTS));
  }
}
