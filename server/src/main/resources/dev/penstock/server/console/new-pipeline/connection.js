// A connection's fields, as settings of SQL. Secrets go only into a statement's text, which the server hides in its logs.

import {quoteString} from '../base/quoting.js';

const HIDDEN = '[HIDDEN]';

export const usesTls = ({protocol}) => protocol.endsWith('ssl');
export const usesSasl = ({protocol}) => protocol.startsWith('sasl');

/** Pairs of a name and a value. With `hides`, they are for showing. */
export function clientSettings(connection, hides = false) {
  const secret = text => (hides && text ? HIDDEN : text);
  const sasl = [
    ['kafka_sasl_mechanism', connection.mechanism],
    ['kafka_sasl_username', connection.user],
    ['kafka_sasl_password', secret(connection.password)],
  ];
  const tls = [
    ['kafka_ssl_ca_pem', connection.authority],
    ['kafka_ssl_certificate_pem', connection.certificate],
    ['kafka_ssl_key_pem', secret(connection.privateKey)],
  ];
  return connection.collection
    ? []
    : [
        ['kafka_security_protocol', connection.protocol],
        ...(usesSasl(connection) ? sasl : []),
        ...(usesTls(connection) ? tls : []),
      ].filter(([, value]) => value !== '');
}

export function registrySettings({registry, registryUser, registryPassword}, hides = false) {
  const credentials = registryUser && `${encodeURIComponent(registryUser)}:${encodeURIComponent(registryPassword)}@`;
  const url = registry.trim().replace(/^(https?:\/\/)?/i, scheme => (scheme || 'http://') + credentials);
  return registry.trim() === ''
    ? []
    : [['format_avro_schema_registry_url', hides ? url.replace(/\/\/.*@/s, `//${HIDDEN}@`) : url]];
}

/** Older messages lack the fields that the latest schema has gained. */
export const formatSettings = format =>
  format === 'AvroConfluent' ? [['input_format_avro_allow_missing_fields', '1']] : [];

export const assignment = ([name, value]) => `${name} = ${quoteString(value)}`;
