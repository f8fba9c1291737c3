// One request to ClickHouse's HTTP interface, at the address that the page came from.

export const ErrorCode = {
  REQUIRED_PASSWORD: 194,
  QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING: 216,
  SESSION_NOT_FOUND: 372,
  SESSION_IS_LOCKED: 373,
  ACCESS_DENIED: 497,
  AUTHENTICATION_FAILED: 516,
};

export class ServerError extends Error {
  constructor(text, code, queryId) {
    super(
      text
        .trim()
        .replace(/^Code: \d+\. DB::Exception: /, '')
        .replace(/ \(version [^\n]*\)$/, ''),
    );
    this.code = code;
    // A statement that was let in has an id, and may fail with the same codes because of a broker's login.
    this.refusesLogin = !queryId && [ErrorCode.REQUIRED_PASSWORD, ErrorCode.AUTHENTICATION_FAILED].includes(code);
  }
}

export class NoAnswerError extends Error {
  constructor() {
    super('The server does not answer.');
  }
}

/** Returns the response once its status says that it succeeds. */
export async function post(body, options, credentials) {
  const headers = credentials ? loginHeaders(credentials) : {};
  // Without the browser's own credentials, a 401 does not open its password box.
  const response = await orNoAnswer(
    fetch(`./?${new URLSearchParams(options)}`, {method: 'POST', body, headers, credentials: 'omit'}),
  );
  if (response.ok) {
    return response;
  }
  const code = response.headers.get('X-ClickHouse-Exception-Code');
  if (code === null && response.status >= 500) {
    // A proxy has answered for the server.
    throw new NoAnswerError();
  }
  throw new ServerError(await textOf(response), Number(code), response.headers.get('X-ClickHouse-Query-Id'));
}

export const textOf = response => orNoAnswer(response.text());

const orNoAnswer = promise => promise.catch(() => Promise.reject(new NoAnswerError()));

/** A header holds bytes, so text goes as its UTF-8. */
const asBytes = text => String.fromCharCode(...new TextEncoder().encode(text));

/** A plain header loses the spaces at its ends, so it is used only for a name that Basic authorization cannot hold. */
const loginHeaders = ({user, password}) =>
  user.includes(':')
    ? {'X-ClickHouse-User': asBytes(user), 'X-ClickHouse-Key': asBytes(password)}
    : {Authorization: `Basic ${btoa(asBytes(`${user}:${password}`))}`};
