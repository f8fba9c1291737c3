// What the user may do, so that pages offer nothing that the server would refuse.

import {present, redraw} from './monitor.js';
import {query} from './server.js';

const TRUSTED_MILLIS = 30_000;

const answers = new Map();

/**
 * Whether the user may change something that needs these grants, such as 'CREATE TABLE ON *.*'. It is false until the
 * server has answered, and pages are drawn again when it has.
 */
export const may = (...grants) => !present.user?.isReadOnly && grants.map(isGranted).every(Boolean);

function isGranted(grant) {
  const key = JSON.stringify([present.user?.name, grant]);
  const answer = answers.get(key) ?? {isGranted: false, expiry: 0};
  answers.set(key, answer);
  if (present.user && answer.expiry < Date.now()) {
    check(grant, answer);
  }
  return answer.isGranted;
}

async function check(grant, answer) {
  answer.expiry = Date.now() + TRUSTED_MILLIS;
  try {
    const [{result}] = await query(`CHECK GRANT ${grant}`);
    answer.isGranted = result === 1;
  } catch {
    // The next poll asks again.
    answer.expiry = 0;
    return;
  }
  redraw();
}
