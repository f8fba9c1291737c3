// What a server without Kafka tables shows.

import {element} from '../base/dom.js';
import {pageLink} from '../base/links.js';
import {highlighted} from '../sql/highlight.js';
import {openInEditor} from '../sql/page.js';

const STEPS = [
  ['Connect', 'Enter a broker, and pick one of its topics.'],
  ['Shape', 'See real messages, and adjust the inferred columns.'],
  ['Query', 'Each message lands in a table, exactly once.'],
];

const SCRIPT = `-- The columns of a topic's messages
DESCRIBE kafka('127.0.0.1:9092', 'events');

-- A table, a Kafka table that reads the topic, and a view between them
CREATE TABLE events (id UInt64, kind LowCardinality(String), at DateTime)
ENGINE = MergeTree ORDER BY (kind, at);

CREATE TABLE queue (id UInt64, kind String, at DateTime)
ENGINE = Kafka('127.0.0.1:9092', 'events', 'penstock', 'JSONEachRow');

CREATE MATERIALIZED VIEW load TO events AS SELECT id, kind, at FROM queue;`;

export const welcomePage = () => ({
  title: 'Welcome',
  root: element(
    'div.stack.welcome',
    {},
    element(
      'section.card.stack',
      {},
      element('h1', {}, 'From a Kafka topic to a table'),
      element(
        'ol',
        {},
        STEPS.map(([title, text]) => element('li', {}, element('h3', {}, title), element('p.quiet', {}, text))),
      ),
      element('p', {}, element('a.button.primary', {href: pageLink('new')}, 'Create a pipeline')),
      element('p.quiet', {}, 'No broker at hand? ', element('code', {}, 'penstock sandbox'), ' runs one.'),
    ),
    element(
      'section.card.stack',
      {},
      element('h3', {}, 'Or do the same in SQL'),
      element('pre.well', {}, highlighted(SCRIPT)),
      element('p', {}, element('button', {onclick: () => openInEditor(SCRIPT)}, 'Open them in the editor')),
    ),
  ),
});
