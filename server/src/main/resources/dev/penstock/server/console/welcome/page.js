// What a server without Kafka tables shows.

import {element} from '../base/dom.js';
import {highlighted} from '../sql/highlight.js';
import {openInEditor} from '../sql/page.js';

const STEPS = [
  [
    'A table holds the rows',
    'CREATE TABLE events (id UInt64, kind LowCardinality(String), at DateTime)\nENGINE = MergeTree ORDER BY (kind, at);',
  ],
  [
    'A Kafka table reads the topic',
    "CREATE TABLE queue (id UInt64, kind String, at DateTime)\nENGINE = Kafka('127.0.0.1:9092', 'events', 'penstock', 'JSONEachRow');",
  ],
  [
    'A view moves each message from one to the other',
    'CREATE MATERIALIZED VIEW load TO events AS\nSELECT id, kind, at FROM queue;',
  ],
];

export function welcomePage() {
  const script = STEPS.map(([purpose, statement]) => `-- ${purpose}\n${statement}`).join('\n\n');
  return {
    title: 'Welcome',
    root: element(
      'section.card.welcome',
      {},
      element('h1', {}, 'No pipeline yet'),
      element(
        'p.quiet',
        {},
        'Three statements make one. Each message of the topic then lands in the table, exactly once.',
      ),
      element(
        'ol',
        {},
        STEPS.map(([purpose, statement]) =>
          element('li', {}, element('h3', {}, purpose), element('pre', {}, highlighted(statement))),
        ),
      ),
      element('button.primary', {onclick: () => openInEditor(script)}, 'Open them in the editor'),
      element(
        'p.quiet',
        {},
        element('code', {}, 'penstock sandbox'),
        ' runs a broker if you have none. ',
        element('code', {}, 'penstock scaffold'),
        ' writes the statements for a topic that you have.',
      ),
    ),
  };
}
