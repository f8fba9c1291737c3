// What the editor draws over its text: the tokens' colours, the statement that Run would send, and the last error.

import {RangeSet, StateEffect, StateField} from '@codemirror/state';
import {Decoration, EditorView, GutterMarker, gutterLineClass, ViewPlugin} from '@codemirror/view';
import {classOf} from './highlight.js';
import {parse} from './script.js';

export const parsed = StateField.define({
  create: state => parse(state.doc.toString()),
  update: (value, change) => (change.docChanged ? parse(change.newDoc.toString()) : value),
});

/**
 * The range that Run sends: the selection, or else the statement under the cursor. A cursor just behind a statement, or
 * in a comment above one, counts as in it. Further away it chooses nothing, so that no INSERT runs by surprise.
 */
export function chosenRange(state) {
  const {selection, doc} = state;
  if (!selection.main.empty) {
    return selection.main;
  }
  const cursor = selection.main.head;
  const line = doc.lineAt(cursor);
  const {statements} = state.field(parsed);
  const before = statements.findLast(({from}) => from <= cursor);
  const linesBelow = before ? line.number - doc.lineAt(before.end).number : Infinity;
  const isBlank = line.text.trim() === '';
  const chosen = linesBelow <= Number(isBlank) ? before : !isBlank && statements.find(({from}) => from > cursor);
  return chosen ? {from: chosen.from, to: chosen.end} : undefined;
}

function colourVisibleTokens({state, viewport}) {
  const {tokens} = state.field(parsed);
  return Decoration.set(
    tokens.flatMap(({from, to}, index) => {
      const name = to > viewport.from && from < viewport.to && classOf(tokens, index);
      return name ? [Decoration.mark({class: name}).range(from, to)] : [];
    }),
  );
}

const colours = ViewPlugin.define(
  view => ({
    decorations: colourVisibleTokens(view),
    update(change) {
      if (change.docChanged || change.viewportChanged) {
        this.decorations = colourVisibleTokens(change.view);
      }
    },
  }),
  {decorations: plugin => plugin.decorations},
);

const CHOSEN_LINE = new (class extends GutterMarker {
  elementClass = 'chosen';
})();

const chosenLines = gutterLineClass.compute(['doc', 'selection'], state => {
  const range = chosenRange(state);
  const markers = [];
  for (let position = range?.from; position < range?.to; position = state.doc.lineAt(position).to + 1) {
    markers.push(CHOSEN_LINE.range(state.doc.lineAt(position).from));
  }
  return RangeSet.of(markers);
});

/** The gutter cannot tell apart statements that share a line, so the chosen one is then tinted too. */
const chosenText = EditorView.decorations.compute(['doc', 'selection'], state => {
  const range = state.selection.main.empty && chosenRange(state);
  if (!range) {
    return Decoration.none;
  }
  const [start, end] = [state.doc.lineAt(range.from).from, state.doc.lineAt(range.to).to];
  const sharesLine = state.field(parsed).statements.filter(({from, to}) => from < end && to > start).length > 1;
  return Decoration.set(sharesLine ? Decoration.mark({class: 'chosen-text'}).range(range.from, range.to) : []);
});

/** Its value is `{position, message}`, or null for no error. */
export const setError = StateEffect.define();

function markError(state, {position, message}) {
  const token = state.field(parsed).tokens.find(({from, to}) => from <= position && position < to);
  return Decoration.set([
    Decoration.line({class: 'failed-line', attributes: {title: message}}).range(state.doc.lineAt(position).from),
    ...(token ? [Decoration.mark({class: 'failed-token'}).range(position, token.to)] : []),
  ]);
}

const error = StateField.define({
  create: () => Decoration.none,
  update(marks, change) {
    const effect = change.effects.find(each => each.is(setError));
    if (effect?.value) {
      return markError(change.state, effect.value);
    }
    return effect || change.docChanged ? Decoration.none : marks;
  },
  provide: field => EditorView.decorations.from(field),
});

export const marks = [parsed, colours, chosenLines, chosenText, error];
