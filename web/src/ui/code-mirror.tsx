import { json } from '@codemirror/lang-json';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import type { Diagnostic } from '@codemirror/lint';
import { Annotation, EditorState } from '@codemirror/state';
import type { Text } from '@codemirror/state';
import { EditorView, highlightSpecialChars } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { basicSetup } from 'codemirror';
import { useEffect, useEffectEvent, useRef } from 'react';
import type { Problem } from '../../../sdk/typescript/index.ts';
import { styleNonce } from './nonce.ts';

export type Mark = Omit<Problem, 'path'> & { severity?: 'error' | 'warning' };

interface Props {
  label: string;
  language: 'yaml' | 'json';
  value: string;
  /** Without it, the text is read-only. */
  onChange?: (value: string) => void;
  /** Shown at their line and column. */
  problems?: Mark[];
  /** A CSS length, past which it scrolls. */
  maxHeight?: string;
}

const colours = HighlightStyle.define([
  { tag: [tags.propertyName, tags.definition(tags.propertyName)], color: 'var(--code-key)' },
  { tag: [tags.string, tags.special(tags.string)], color: 'var(--code-string)' },
  { tag: [tags.number, tags.bool, tags.null, tags.keyword], color: 'var(--code-value)' },
  { tag: [tags.comment, tags.punctuation], color: 'var(--muted)' },
]);

const look = EditorView.theme({
  '&': { maxHeight: 'inherit' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { font: '12.5px/1.6 var(--mono)', minHeight: '120px' },
  '.cm-content': { padding: '8px 0' },
  '.cm-gutters': { background: 'var(--sunken)', color: 'var(--muted)', border: 'none' },
  '.cm-activeLine, .cm-activeLineGutter': { background: 'none' },
  '&.cm-focused .cm-activeLineGutter': { color: 'var(--text)' },
  '.cm-cursor': { borderColor: 'var(--text)' },
  '.cm-selectionBackground': { background: 'color-mix(in srgb, var(--accent) 25%, transparent) !important' },
  '.cm-specialChar': { color: 'var(--bad)' },
  '.cm-tooltip, .cm-panels, .cm-foldPlaceholder, .cm-button, .cm-textfield': {
    background: 'var(--surface)',
    color: 'var(--text)',
    borderColor: 'var(--strong-line)',
  },
});

const fromOutside = Annotation.define<true>();

function diagnosticOf(text: Text, { line = 1, column = 1, message, suggestion, severity = 'error' }: Mark): Diagnostic {
  const { from, to } = text.line(Math.min(Math.max(line, 1), text.lines));
  const start = Math.min(from + column - 1, to);
  const word = /^\S*/.exec(text.sliceString(start, to))?.[0] ?? '';
  return { from: start, to: start + word.length, severity, message: [message, suggestion].filter(Boolean).join(' ') };
}

export default function CodeMirror({ label, language, value, onChange, problems, maxHeight = '60vh' }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const report = useEffectEvent((text: string) => onChange?.(text));
  const currentValue = useEffectEvent(() => value);
  const isReadOnly = !onChange;

  useEffect(() => {
    view.current = new EditorView({
      parent: parent.current ?? undefined,
      doc: currentValue(),
      extensions: [
        [basicSetup, { json, yaml }[language](), lintGutter(), syntaxHighlighting(colours), look],
        highlightSpecialChars({ addSpecialChars: /(?!\u200c|\u200d)\p{Cf}/u }),
        EditorView.lineWrapping,
        EditorView.cspNonce.of(styleNonce),
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        EditorState.readOnly.of(isReadOnly),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((one) => one.annotation(fromOutside))) report(state.doc.toString());
        }),
      ],
    });
    return () => view.current?.destroy();
  }, [label, language, isReadOnly]);

  useEffect(() => {
    const text = view.current?.state.doc;
    if (!text || text.toString() === value) return;
    view.current?.dispatch({ changes: { from: 0, to: text.length, insert: value }, annotations: fromOutside.of(true) });
  }, [value]);

  useEffect(() => {
    const state = view.current?.state;
    if (state)
      view.current?.dispatch(setDiagnostics(state, problems?.map((one) => diagnosticOf(state.doc, one)) ?? []));
  }, [problems]);

  return <div ref={parent} style={{ maxHeight }} />;
}
