// The fourth step: the pipeline's names, the statements as they will run, and the button that runs them.

import {element, update} from '../base/dom.js';
import {clusterName} from '../client/cluster.js';
import {refresh as refreshPipelines} from '../client/monitor.js';
import {Polled} from '../client/polled.js';
import {command, query} from '../client/server.js';
import {highlighted} from '../sql/highlight.js';
import {dropdown, field, problem, textInput} from '../ui/pieces.js';
import {newDraft} from './draft.js';
import {footer, introduction} from './pieces.js';
import {creation, statementsOf} from './statements.js';

const PURPOSES = ['A table holds the rows', 'A Kafka table reads the topic', 'A view moves each message between them'];
const STARTS = [
  ['earliest', 'The oldest message'],
  ['latest', 'New messages only'],
];
const ERROR_MODES = [
  ['dead_letter_queue', 'Keep it as a dead letter, and go on'],
  ['default', 'Stop its partition'],
];

export function reviewStep(draft, {back, next}) {
  const root = element('div.stack');
  let isCreating = false;
  let failure = '';
  const server = new Polled(async () => {
    draft.cluster = await clusterName();
    return query("SELECT name FROM system.databases WHERE name != 'system' ORDER BY name");
  }, show);

  async function create() {
    [isCreating, failure] = [true, ''];
    show();
    try {
      await command(creation(draft));
    } catch (error) {
      [isCreating, failure] = [false, error.message];
      show();
      return;
    }
    // The passwords have done their work.
    draft.connection = newDraft().connection;
    await refreshPipelines();
    next();
  }

  function show() {
    const databases = (server.value ?? [{name: draft.database}]).map(({name}) => [name]);
    const isReady = server.value && draft.name !== '' && draft.group.trim() !== '' && !isCreating;
    const where = draft.cluster ? `Each node of ${draft.cluster} creates` : 'The server creates';
    update(
      root,
      element(
        'div.sides',
        {},
        element(
          'section.card.stack',
          {},
          field('Database', dropdown(draft, 'database', databases, show)),
          field('Table', textInput(draft, 'name', show)),
          field('Start from', dropdown(draft, 'start', STARTS, show)),
          field('At a bad message', dropdown(draft, 'errorMode', ERROR_MODES, show)),
          field('Consumer group', textInput(draft, 'group', show), 'A group that has offsets goes on from those.'),
        ),
        element(
          'section.card.stack',
          {},
          introduction('Three statements', `${where} all three in one commit, or none of them.`),
          statementsOf(draft, true).map((statement, index) =>
            element(
              'div.field',
              {},
              element('span', {}, PURPOSES[index]),
              element('pre.well', {}, highlighted(statement)),
            ),
          ),
        ),
      ),
      element(
        'div.stack.ending',
        {},
        problem(failure || server.error),
        footer(() => isCreating || back(), isCreating ? 'Creating…' : 'Create the pipeline', isReady && create),
      ),
    );
  }

  return {
    root,
    refresh() {
      if (!server.value) {
        server.refresh();
        show();
      }
    },
  };
}
