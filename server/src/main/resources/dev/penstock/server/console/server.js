// Sends statements as any client does: by POST, to the address that the page came from.

import {escapeParameter} from './quoting.js';
import {credentialHeaders, signIn} from './sign-in.js';

const REQUIRED_PASSWORD = 194;
const AUTHENTICATION_FAILED = 516;

export class ServerError extends Error {
  constructor(text, code) {
    super(
      text
        .trim()
        .replace(/^Code: \d+\. DB::Exception: /, '')
        .replace(/ \(version [^\n]*\)$/, ''),
    );
    this.code = code;
  }
}

/** Returns the response once its status says that it succeeds. A refusal for lack of credentials asks for them. */
export async function send(statement, options) {
  for (;;) {
    const headers = credentialHeaders();
    const response = await post(statement, options, headers);
    if (response.ok) {
      return response;
    }
    const error = new ServerError(await response.text(), Number(response.headers.get('X-ClickHouse-Exception-Code')));
    // A statement that was let in has an id, and may fail with the same code because of a broker's login.
    const wasLetIn = response.headers.has('X-ClickHouse-Query-Id');
    if (wasLetIn || (error.code !== REQUIRED_PASSWORD && error.code !== AUTHENTICATION_FAILED)) {
      throw error;
    }
    await signIn(headers);
  }
}

async function post(body, options, headers) {
  try {
    // Without the browser's own credentials, a 401 does not open its password box.
    return await fetch('./?' + new URLSearchParams(options), {method: 'POST', body, headers, credentials: 'omit'});
  } catch {
    throw new Error('The server does not answer.');
  }
}

/** Returns the rows as objects. The parameters fill the statement's `{name:Type}`. */
export async function query(statement, parameters = {}) {
  const response = await send(statement, {
    default_format: 'JSONEachRow',
    wait_end_of_query: 1,
    ...Object.fromEntries(Object.entries(parameters).map(([name, value]) => ['param_' + name, escapeParameter(value)])),
  });
  return (await response.text())
    .split('\n')
    .filter(line => line)
    .map(line => JSON.parse(line));
}
