// The only ways in which names and values enter a statement.

const ESCAPES = {'\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t', '\0': '\\0'};

/** The server reads a parameter as a field of TabSeparated. */
export const escapeParameter = value => String(value).replace(/[\\\n\r\t\0]/g, character => ESCAPES[character]);

export const quoteName = name => `\`${escapeParameter(name).replaceAll('`', '\\`')}\``;

export const quoteTable = ({database, name}) => `${quoteName(database)}.${quoteName(name)}`;

export const quoteIfNeeded = name => (/^[a-z_]\w*$/i.test(name) ? name : quoteName(name));

export const quoteString = text => `'${escapeParameter(text).replaceAll("'", "\\'")}'`;

/** Nothing, if there is no cluster. */
export const onCluster = cluster => (cluster ? ` ON CLUSTER ${quoteName(cluster)}` : '');
