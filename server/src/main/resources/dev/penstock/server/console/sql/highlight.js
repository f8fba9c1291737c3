// Enough of SQL's lexical rules to colour a script and to find where its statements end.

import {element} from '../base/dom.js';

const TOKEN = new RegExp(
  [
    /(?<comment>(?:--|#[ !]).*|\/\*[^]*?(?:\*\/|$))/,
    /(?<string>'(?:\\[^]|[^'\\])*'?|\$(?<tag>\w*)\$[^]*?\$\k<tag>\$)/,
    /(?<name>`(?:\\[^]|[^`\\])*`?|"(?:\\[^]|[^"\\])*"?)/,
    /(?<number>\d[\w.]*)/,
    /(?<word>\w+)/,
    /(?<space>\s+)/,
    /(?<sign>[^])/,
  ]
    .map(part => part.source)
    .join('|'),
  'g',
);

const KEYWORDS = new Set(
  `
  ALL ALTER AND ARRAY AS ASC BETWEEN BY CASE CREATE DATABASE DELETE DESC DESCRIBE DISTINCT DROP ELSE END ENGINE EXISTS
  EXPLAIN FINAL FORMAT FROM GROUP HAVING IF IN INNER INSERT INTERVAL INTO IS JOIN LEFT LIKE LIMIT MATERIALIZED MODIFY NOT
  NULL ON OR ORDER OVER PARTITION SELECT SET SETTINGS SHOW SYSTEM TABLE THEN TO TTL UNION UPDATE USE USING VALUES VIEW WHEN
  WHERE WITH`
    .trim()
    .split(/\s+/),
);

function* tokens(script) {
  for (const match of script.matchAll(TOKEN)) {
    yield {
      text: match[0],
      start: match.index,
      kind: Object.keys(match.groups).find(kind => match.groups[kind] !== undefined),
    };
  }
}

export function highlighted(script) {
  return [...tokens(script)].map(({text, start, kind}) => {
    const isKeyword = kind === 'word' && KEYWORDS.has(text.toUpperCase()) && script[start + text.length] !== '.';
    const style = isKeyword ? 'keyword' : kind;
    return ['keyword', 'comment', 'string', 'number'].includes(style) ? element(`span.sql-${style}`, {}, text) : text;
  });
}

/** A statement ends at a semicolon. The rows of an INSERT with a FORMAT may hold those, and end at an empty line. */
export function statements(script) {
  const found = [];
  for (let rest = script; rest !== ''; ) {
    const {end, next, isEmpty} = firstStatement(rest);
    if (!isEmpty) {
      found.push(rest.slice(0, end).trimStart());
    }
    rest = rest.slice(next);
  }
  return found;
}

function firstStatement(script) {
  const words = [];
  let mayHaveRows = true;
  for (const {text, start, kind} of tokens(script)) {
    if (text === ';') {
      return {end: start, next: start + 1, isEmpty: words.length === 0};
    }
    if (kind !== 'space' && kind !== 'comment') {
      const word = text.toUpperCase();
      mayHaveRows &&= word !== 'SELECT' && word !== 'VALUES';
      if (mayHaveRows && words[0] === 'INSERT' && words.at(-1) === 'FORMAT' && kind === 'word') {
        const gap = script.indexOf('\n\n', start);
        const end = gap < 0 ? script.length : gap + 1;
        return {end, next: end, isEmpty: false};
      }
      words.push(word);
    }
  }
  return {end: script.length, next: script.length, isEmpty: words.length === 0};
}
