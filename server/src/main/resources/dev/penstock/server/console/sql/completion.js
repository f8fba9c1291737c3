// Suggests the names that fit the cursor's place: tables after FROM, and elsewhere the columns of the statement's tables.

import {acceptCompletion, autocompletion, moveCompletionSelection, selectedCompletion} from '@codemirror/autocomplete';
import {keymap} from '@codemirror/view';
import {quoteIfNeeded} from '../base/quoting.js';
import {catalog} from './catalog.js';
import {KEYWORDS} from './highlight.js';
import {parsed} from './marks.js';
import {nameOf} from './script.js';
import {currentDatabase} from './session.js';

const BEFORE_A_TABLE = new Set(['FROM', 'JOIN', 'INTO', 'TABLE', 'TO', 'DESCRIBE', 'UPDATE', 'USE']);

const isName = token => token?.kind === 'word' || token?.kind === 'name';
const wordOf = token => token?.text.toUpperCase();

/** Nothing is chosen until the user moves into the list, so that Enter still starts a line. Tab takes the first. */
export const completion = [
  autocompletion({override: [suggest], selectOnOpen: false, interactionDelay: 0, icons: false, maxRenderedOptions: 50}),
  keymap.of([
    {
      key: 'Tab',
      run: view => (selectedCompletion(view.state) || moveCompletionSelection(true)(view)) && acceptCompletion(view),
    },
  ]),
];

async function suggest({state, pos, explicit}) {
  const {tokens, statements} = state.field(parsed);
  const typed = tokens.find(({from, to}) => from < pos && pos <= to);
  const isExpected = typed
    ? typed.kind === 'word' || typed.text === '.' || (explicit && typed.kind === 'sign')
    : explicit;
  if (!isExpected) {
    return null;
  }
  const from = typed?.kind === 'word' ? typed.from : pos;
  const statement = statements.findLast(each => each.from <= pos && (pos < each.end || !each.isTerminated));
  const own = statement?.tokens ?? [];
  return {
    from,
    options: options(
      await catalog(),
      own,
      own.findLastIndex(({to}) => to <= from),
    ),
    validFor: /^\w*$/,
  };
}

/** `previous` is the index of the token before the word that is being typed. */
function options(names, tokens, previous) {
  const tablesIn = database =>
    names.tables.filter(table => table.database === database).map(({name, engine}) => nameOption(name, engine, 2));
  const columnsOf = tables => tables.flatMap(names.columnsOf).map(({name, type}) => nameOption(name, type, 3));
  const used = usedTables(tokens);
  if (tokens[previous]?.text === '.' && isName(tokens[previous - 1])) {
    const qualifier = nameOf(tokens[previous - 1]);
    return [...tablesIn(qualifier), ...columnsOf(used.filter(({name, alias}) => [name, alias].includes(qualifier)))];
  }
  if (BEFORE_A_TABLE.has(wordOf(tokens[previous]))) {
    const databases = [...new Set(names.tables.map(table => table.database))];
    return [...tablesIn(currentDatabase()), ...databases.map(name => nameOption(name, 'database', 1))];
  }
  return [
    ...columnsOf(used),
    ...[...KEYWORDS].map(label => ({label, boost: 1})),
    ...names.functions.map(({name}) => ({label: name, detail: 'function'})),
    ...names.types.map(({name}) => ({label: name, detail: 'type', boost: -1})),
  ];
}

const nameOption = (name, detail, boost) => ({label: name, apply: quoteIfNeeded(name), detail, boost});

/** The tables that a statement names, as `{database, name, alias}`. */
function usedTables(tokens) {
  return tokens.flatMap((token, index) => {
    const [first, dot, second] = tokens.slice(index + 1, index + 4);
    if (!BEFORE_A_TABLE.has(wordOf(token)) || !isName(first)) {
      return [];
    }
    const isQualified = dot?.text === '.' && isName(second);
    const rest = index + (isQualified ? 4 : 2);
    const alias = tokens[wordOf(tokens[rest]) === 'AS' ? rest + 1 : rest];
    return {
      database: isQualified ? nameOf(first) : currentDatabase(),
      name: nameOf(isQualified ? second : first),
      alias: isName(alias) && nameOf(alias),
    };
  });
}
