// Enough of SQL's lexical rules to colour a script, and to cut it into the statements that the client would find.

const TOKEN = new RegExp(
  [
    /(?<comment>(?:--|\/\/|#[ !])[^\n]*)/,
    /(?<string>'(?:\\.|[^'\\])*'?|\$(?<tag>\w*)\$.*?(?:\$\k<tag>\$|$))/,
    /(?<name>`(?:\\.|[^`\\])*`?|"(?:\\.|[^"\\])*"?)/,
    /(?<number>\d[\w.]*)/,
    /(?<word>\w[\w$]*)/,
    /(?<space>\s+)/,
    /./,
  ]
    .map(part => part.source)
    .join('|'),
  'sy',
);

const KINDS = ['word', 'space', 'string', 'number', 'name', 'comment'];

const BEFORE_A_NAME = new Set(['INTO', 'TABLE', '.', '=']);
const SOURCES_OF_ROWS = new Set(['SELECT', 'WITH', 'VALUES']);
const NESTING = {'(': 1, ')': -1, '[': 1, ']': -1, '{': 1, '}': -1};

/** An empty line, or one that holds only a semicolon, ends the rows of an INSERT. Quoted text may hold either. */
const ROW_PIECES = {
  json: /"(?:\\.|[^"\\])*"?|[[\]{};]|\n(?:\n|;(?=\n|$))/gs,
  csv: /(?<=(?:^|[,\n]) *)"(?:""|[^"])*"?|\n(?:\n|;(?=\n|$))/g,
  other: /\n(?:\n|;(?=\n|$))/g,
};

/**
 * A token is `{kind, from, to, text}`, and spaces are left out. A statement is `{from, to, end, tokens, isTerminated}`:
 * the server gets the text up to `to`, and `end` is behind the semicolon. Its tokens leave out comments too.
 */
export function parse(script) {
  const tokens = [];
  const statements = [];
  let own = [];
  let isRowsNext = rowsDetector();
  const finish = (end, isTerminated) => {
    if (own.length > 0) {
      statements.push({from: own[0].from, to: own.at(-1).to, end, tokens: own, isTerminated});
    }
    own = [];
    isRowsNext = rowsDetector();
  };
  for (let position = 0; position < script.length; ) {
    const token = tokenAt(script, position);
    position = token.to;
    if (token.kind === 'comment') {
      tokens.push(token);
    } else if (token.text === ';') {
      finish(position, true);
    } else if (token.kind !== 'space') {
      tokens.push(token);
      own.push(token);
      if (isRowsNext(token.text.toUpperCase())) {
        const {length, terminator} = measureRows(script.slice(position), token.text.toUpperCase());
        own.push({kind: 'rows', from: position, to: position + length, text: ''});
        tokens.push(own.at(-1));
        position += length;
        finish(terminator === ';' ? position + 1 : position - Number(terminator === '\n'), terminator !== '');
      }
    }
  }
  finish(own.at(-1)?.to, false);
  return {tokens, statements};
}

function tokenAt(script, from) {
  if (script.startsWith('/*', from)) {
    return {kind: 'comment', from, to: endOfComment(script, from), text: ''};
  }
  TOKEN.lastIndex = from;
  const {0: text, groups} = TOKEN.exec(script);
  return {kind: KINDS.find(kind => groups[kind]) ?? 'sign', from, to: from + text.length, text};
}

/** Comments nest. */
function endOfComment(script, from) {
  let depth = 0;
  for (const mark of script.slice(from).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) {
      return from + mark.index + 2;
    }
  }
  return script.length;
}

/** Returns a function that takes a statement's tokens in turn, and tells when one names the format of an INSERT's rows. */
function rowsDetector() {
  let previous;
  let isInHead = false;
  let isAfterFormat = false;
  let depth = 0;
  return word => {
    if (isAfterFormat && word !== 'VALUES') {
      return true;
    }
    depth += NESTING[word] ?? 0;
    const isKeyword = isInHead && depth === 0 && !BEFORE_A_NAME.has(previous);
    isAfterFormat = isKeyword && word === 'FORMAT';
    isInHead = previous === undefined ? word === 'INSERT' : isInHead && !(isKeyword && SOURCES_OF_ROWS.has(word));
    previous = word;
    return false;
  };
}

/** The terminator is the character after the rows: a semicolon, a line break, or nothing at the end of the script. */
function measureRows(rest, format) {
  const withoutRows = /^[ \t]*(?=;)/.exec(rest);
  if (withoutRows) {
    return {length: withoutRows[0].length, terminator: ';'};
  }
  const family = format.includes('JSON') ? 'json' : format.startsWith('CSV') ? 'csv' : 'other';
  let depth = 0;
  for (const {0: piece, index} of rest.matchAll(ROW_PIECES[family])) {
    if (piece === ';' || (piece.startsWith('\n') && depth <= 0)) {
      return {length: index + piece.length - 1, terminator: piece.at(-1)};
    }
    depth += NESTING[piece] ?? 0;
  }
  return {length: rest.length, terminator: ''};
}

/** The name that a word or a quoted name stands for. */
export const nameOf = ({kind, text}) => (kind === 'name' ? text.slice(1, -1).replace(/\\(.)/gs, '$1') : text);
