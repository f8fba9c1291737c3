// The first step: where the brokers and the schema registry are, and how to log in to them.

import {element, update} from '../base/dom.js';
import {may} from '../client/rights.js';
import {query} from '../client/server.js';
import {dropdown, field, problem, textInput} from '../ui/pieces.js';
import {listTopics} from './broker.js';
import {usesSasl, usesTls} from './connection.js';
import {chooseTopic} from './draft.js';
import {introduction} from './pieces.js';

const PROTOCOLS = [
  ['', 'None, or as in the server’s config'],
  ['sasl_ssl', 'User and password, over TLS'],
  ['sasl_plaintext', 'User and password, without TLS'],
  ['ssl', 'TLS only'],
];
const MECHANISMS = [['SCRAM-SHA-512'], ['SCRAM-SHA-256'], ['PLAIN']];
const NEEDED_RIGHT = 'Creating a pipeline needs a user who is not read-only, and has READ ON KAFKA.';

export function connectStep(draft, {next}) {
  const {connection} = draft;
  let isConnecting = false;
  let failure = '';

  const text = (key, attributes) => textInput(connection, key, changed, attributes);
  // Its text is a property and no attribute, so it is not part of the document.
  const secret = (tag, key, attributes) =>
    Object.assign(element(tag, {name: key, autocomplete: 'off', spellcheck: 'false', ...attributes}), {
      value: connection[key],
      oninput(event) {
        connection[key] = event.target.value;
        changed();
      },
    });
  const password = key => secret('input', key, {type: 'password', autocomplete: 'new-password'});
  const pem = key => secret('textarea', key, {rows: 3, placeholder: '-----BEGIN …'});

  const collections = element('div.fields');
  const brokers = element(
    'div.fields',
    {},
    field(
      'Brokers',
      text('brokers', {placeholder: 'localhost:9092'}),
      'As the server reaches them, with commas between',
    ),
    field('Security', dropdown(connection, 'protocol', PROTOCOLS, changed)),
  );
  const sasl = element(
    'div.fields',
    {},
    field('Mechanism', dropdown(connection, 'mechanism', MECHANISMS, changed)),
    field('User', text('user')),
    field('Password', password('password')),
  );
  const tls = optional(
    'Own certificates',
    connection.authority || connection.certificate,
    field('Trusted certificates', pem('authority'), 'If the brokers’ are not publicly signed'),
    field('Client certificate', pem('certificate'), 'For mutual TLS'),
    field('Client key', pem('privateKey'), 'PKCS#8, not encrypted'),
  );
  const registry = optional(
    'Schema registry, for Avro and Protobuf',
    connection.registry,
    field('Address', text('registry', {placeholder: 'http://localhost:8081'})),
    field('Registry user', text('registryUser')),
    field('Registry password', password('registryPassword')),
  );
  const end = element('div.stack');

  /** Another broker has other topics. */
  function changed() {
    chooseTopic(draft, '');
    failure = '';
    refresh();
  }

  const canConnect = () =>
    may('READ ON KAFKA') && !isConnecting && (connection.collection || connection.brokers.trim());

  async function connect(event) {
    event.preventDefault();
    if (!canConnect()) {
      return;
    }
    [isConnecting, failure] = [true, ''];
    refresh();
    try {
      draft.topics = await listTopics(connection);
      next();
    } catch (error) {
      [isConnecting, failure] = [false, error.message];
      refresh();
    }
  }

  function refresh() {
    brokers.hidden = connection.collection !== '';
    sasl.hidden = brokers.hidden || !usesSasl(connection);
    tls.hidden = brokers.hidden || !usesTls(connection);
    update(
      end,
      problem(failure),
      element(
        'footer',
        {},
        element('p.quiet', {}, may('READ ON KAFKA') ? 'This browser keeps none of the passwords.' : NEEDED_RIGHT),
        element('button.primary', {'aria-disabled': !canConnect() && 'true'}, isConnecting ? 'Connecting…' : 'Connect'),
      ),
    );
  }

  offerCollections(collections, connection, changed);
  return {
    root: element(
      'form.card.stack',
      {onsubmit: connect},
      introduction('Connect to Kafka', 'The server lists the topics and reads a few messages. Nothing is created yet.'),
      collections,
      brokers,
      sasl,
      tls,
      registry,
      end,
    ),
    refresh,
  };
}

const optional = (title, isOpen, ...fields) =>
  element('details', {open: Boolean(isOpen)}, element('summary', {}, title), element('div.fields', {}, fields));

/** Without an answer, the brokers can still be entered. */
async function offerCollections(parent, connection, changed) {
  const rows = await query('SELECT name FROM system.named_collections ORDER BY name').catch(() => []);
  const choices = [['', 'Enter the brokers'], ...rows.map(({name}) => [name, `Named collection ${name}`])];
  update(parent, rows.length > 0 && field('Connection', dropdown(connection, 'collection', choices, changed)));
}
