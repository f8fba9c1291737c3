// Gives SQL's tokens their colours, in the editor and wherever else a statement is shown.

import {element} from '../base/dom.js';
import {parse} from './script.js';

export const KEYWORDS = new Set(
  `
  ADD AFTER ALIAS ALL ALTER AND ANTI ANY ARRAY AS ASC ASOF ATTACH BACKUP BETWEEN BY CASE CLUSTER CODEC COLUMN COMMENT
  CREATE CROSS DATABASE DATABASES DEAD DEFAULT DELETE DESC DESCRIBE DETACH DICTIONARY DISCARD DISTINCT DROP ELSE END ENGINE
  EXCEPT EXCHANGE EXISTS EXPLAIN FILL FINAL FORMAT FROM FULL GRANT GROUP HAVING IF ILIKE IN INNER INSERT INTERSECT INTERVAL
  INTO IS JOIN KILL LEFT LETTERS LIKE LIMIT MATERIALIZED MODIFY NOT NULL OFFSET ON OPTIMIZE OR ORDER OUTER OVER PARTITION
  POPULATE PREWHERE PRIMARY QUALIFY REBUILD RENAME REPLACE REPLAY RESTORE REVOKE RIGHT SEEK SELECT SEMI SET SETTINGS SHOW
  SKIP START STOP SYNC SYSTEM TABLE TABLES THEN TO TOTALS TRUNCATE TTL UNION UPDATE USE USING VALUES VIEW WHEN WHERE WITH`
    .trim()
    .split(/\s+/),
);

/** The class of the token at the index, if it has a colour. */
export function classOf(tokens, index) {
  const {kind, text, to} = tokens[index];
  if (kind !== 'word') {
    return ['comment', 'string', 'number'].includes(kind) ? `sql-${kind}` : undefined;
  }
  const next = tokens[index + 1];
  if (next?.text === '(' && next.from === to && !KEYWORDS.has(text)) {
    return 'sql-function';
  }
  const isQualified = next?.text === '.' || tokens[index - 1]?.text === '.';
  return KEYWORDS.has(text.toUpperCase()) && !isQualified ? 'sql-keyword' : undefined;
}

/** Returns the script as nodes. */
export function highlighted(script) {
  const {tokens} = parse(script);
  const nodes = [];
  let copied = 0;
  for (const [index, {from, to}] of tokens.entries()) {
    const name = classOf(tokens, index);
    if (name) {
      nodes.push(script.slice(copied, from), element(`span.${name}`, {}, script.slice(from, to)));
      copied = to;
    }
  }
  return [...nodes, script.slice(copied)];
}
