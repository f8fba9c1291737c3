// Sends statements as the user who has signed in.

import {escapeParameter} from '../base/quoting.js';
import {ErrorCode, NoAnswerError, post, textOf} from './http.js';
import {currentCredentials, requireSignIn} from './sign-in.js';

export class LostAnswerError extends Error {
  constructor() {
    super('The server’s answer did not arrive. It may have run the statement, so check before you try again.');
  }
}

export const randomId = () =>
  `console-${[...crypto.getRandomValues(new Uint32Array(4))].map(part => part.toString(16)).join('')}`;

/** Returns the response once its status says that it succeeds. A refusal for lack of credentials asks for them. */
export async function send(statement, options) {
  for (;;) {
    const credentials = currentCredentials();
    try {
      return await post(statement, options, credentials);
    } catch (error) {
      if (!error.refusesLogin) {
        throw error;
      }
      await requireSignIn(credentials);
    }
  }
}

/**
 * Runs `request(options)` for a statement that changes something. When a connection breaks, a browser may send the
 * request again without telling the page. The options make the server refuse that repeat.
 */
export async function atMostOnce(request, queryId = randomId()) {
  try {
    return await request({query_id: queryId, run_once: 1});
  } catch (error) {
    const isLost = error instanceof NoAnswerError || error.code === ErrorCode.QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING;
    throw isLost ? new LostAnswerError() : error;
  }
}

/** Returns the rows as objects. The parameters fill the statement's `{name:Type}`. */
export async function query(statement, parameters = {}, options = {}) {
  const response = await send(statement, {
    default_format: 'JSONEachRow',
    wait_end_of_query: 1,
    ...options,
    ...Object.fromEntries(Object.entries(parameters).map(([name, value]) => [`param_${name}`, escapeParameter(value)])),
  });
  return (await textOf(response))
    .split('\n')
    .filter(line => line)
    .map(line => JSON.parse(line));
}

/** As `query`, for a statement that changes something. */
export const command = (statement, parameters) => atMostOnce(options => query(statement, parameters, options));
