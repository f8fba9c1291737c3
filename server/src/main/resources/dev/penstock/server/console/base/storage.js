// Values that outlast a reload. A browser may refuse to store them, and they are then forgotten.

const PREFIX = 'penstock-';

const storage = name => ({
  get(key) {
    return attempt(() => JSON.parse(window[name].getItem(PREFIX + key))) ?? undefined;
  },
  set(key, value) {
    // If the new value does not fit, the old one must not be taken for it.
    this.remove(key);
    attempt(() => window[name].setItem(PREFIX + key, JSON.stringify(value)));
  },
  remove(key) {
    attempt(() => window[name].removeItem(PREFIX + key));
  },
  clear() {
    for (const key of attempt(() => Object.keys(window[name])) ?? []) {
      if (key.startsWith(PREFIX)) {
        window[name].removeItem(key);
      }
    }
  },
});

function attempt(step) {
  try {
    return step();
  } catch {
    return undefined;
  }
}

/** Lasts until the tab is closed. */
export const tabStorage = storage('sessionStorage');

/** Lasts until the user signs out, and is shared by all tabs. It must hold no secret. */
export const browserStorage = storage('localStorage');
