// The box in which SQL is written, which is CodeMirror.

import {defaultKeymap, history, historyKeymap} from '@codemirror/commands';
import {bracketMatching} from '@codemirror/language';
import {EditorState} from '@codemirror/state';
import {EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder} from '@codemirror/view';
import {completion} from './completion.js';
import {marks, parsed, setError} from './marks.js';
import {loadDraft, saveDraft} from './saved.js';
import {parse} from './script.js';

const SAVE_PAUSE_MILLIS = 500;

export function createEditor() {
  const {text, cursor} = loadDraft();
  let saving;
  const save = () => {
    saving = undefined;
    saveDraft({text: view.state.doc.toString(), cursor: view.state.selection.main.head});
  };
  const view = new EditorView({
    doc: text,
    selection: {anchor: cursor},
    extensions: [
      marks,
      completion,
      lineNumbers(),
      history(),
      bracketMatching(),
      highlightSpecialChars(),
      placeholder('SELECT …'),
      // The page runs statements on Mod-Enter, so the editor must not add a line.
      keymap.of([{key: 'Mod-Enter', run: () => true, shift: () => true}, ...defaultKeymap, ...historyKeymap]),
      EditorState.languageData.of(() => [{commentTokens: {line: '--'}}]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({'aria-label': 'SQL'}),
      EditorView.cspNonce.of(document.querySelector('script[type=importmap]').nonce),
      EditorView.updateListener.of(change => {
        if (change.docChanged || change.selectionSet) {
          saving ??= setTimeout(save, SAVE_PAUSE_MILLIS);
        }
      }),
    ],
  });
  addEventListener('pagehide', () => saving && save());
  return view;
}

/** Puts a script after what the user has written, unless it is there already, so that it is what Run sends next. */
export function append(view, script) {
  const written = view.state.doc.toString().trimEnd();
  if (written !== script && !written.endsWith(`\n\n${script}`)) {
    const last = view.state.field(parsed).statements.at(-1);
    const needsSemicolon = last && !last.isTerminated && last.tokens.at(-1).kind !== 'rows';
    const gap = written === '' ? '' : '\n\n';
    view.dispatch({
      changes: [
        ...(needsSemicolon ? [{from: Math.min(last.to, written.length), insert: ';'}] : []),
        {from: written.length, to: view.state.doc.length, insert: gap + script},
      ],
    });
  }
  const to = view.state.doc.toString().trimEnd().length;
  const from = to - view.state.toText(script).length;
  const anchor = parse(script).statements.length > 1 ? from : to;
  view.dispatch({selection: {anchor, head: to}, scrollIntoView: true});
  return {from, to};
}

/** The server counts lines from the start of the statement. Returns the message with the editor's line instead. */
export function locateError(doc, start, message) {
  const [place, lineInStatement, column] = /\(line (\d+), column (\d+)\):$/m.exec(message) ?? [];
  if (!place) {
    return {position: start, message};
  }
  const line = doc.line(Math.min(doc.lines, doc.lineAt(start).number + Number(lineInStatement) - 1));
  const position = Math.min(line.to, Math.max(start, line.from) + Number(column) - 1);
  return {position, message: message.replace(place, `(line ${line.number}, column ${position - line.from + 1}):`)};
}

/** Without an error, it takes the mark away. */
export function showError(view, error) {
  view.dispatch({effects: [setError.of(error ?? null), ...(error ? [EditorView.scrollIntoView(error.position)] : [])]});
}
