import { useId, useState } from 'react';
import type { ReactNode } from 'react';
import { parseJson } from '../../../core/exact-json.ts';
import type { Problem } from '../../../sdk/typescript/index.ts';
import { explain } from '../api/client.ts';
import { Editor } from '../ui/editor.tsx';
import { Checkbox, Field } from '../ui/field.tsx';
import { useStudio } from './studio-state.ts';
import { at, isRecord, same, withValue } from './values.ts';
import type { Path } from './values.ts';

/** Each field edits the one value at its path, so what no field shows is never touched. */
interface Bound {
  path: Path;
  label: string;
  hint?: ReactNode;
}

export const wording = ({ message, suggestion }: Problem): string => [message, suggestion].filter(Boolean).join(' ');

export function useValue(path: Path) {
  const { definition, workspace, validation } = useStudio();
  const problem = validation.data?.problems.find((one) => same(one.path.slice(0, path.length), path));
  const set = (value: unknown, gesture?: string): void =>
    workspace.edit(withValue(workspace.work.definition, path, value), { gesture });
  return { value: at(definition, ...path), set, error: problem && wording(problem) };
}

/** Keeps the text as it was typed, such as a list's last comma, for as long as it stands for the value. */
function useTyped(path: Path, show: (value: unknown) => string, read: (text: string) => unknown) {
  const { value, set, error } = useValue(path);
  const [typed, setTyped] = useState<{ text: string; value: unknown; error?: string }>();
  const current = typed && same(typed.value, value) ? typed : undefined;
  function type(text: string): void {
    try {
      const meant = read(text);
      setTyped({ text, value: meant });
      set(meant, path.join());
    } catch (failure) {
      setTyped({ text, value, error: `Not applied: ${explain(failure)}` });
    }
  }
  return { text: current?.text ?? (value === undefined ? '' : show(value)), type, error: current?.error ?? error };
}

const READERS = {
  text: (text: string) => text || undefined,
  required: (text: string) => text,
  /** What is no number goes to the server as it is, which says what it expected. */
  number: (text: string) => (text.trim() === '' ? undefined : Number.isFinite(Number(text)) ? Number(text) : text),
  list: (text: string) => {
    const items = text.split(',').flatMap((item) => item.trim() || []);
    return items.length > 0 ? items : undefined;
  },
  /** A list, or one expression that gives a list. */
  people: (text: string): unknown => (text.includes('${{') ? text : READERS.list(text)),
};

interface InputProps extends Bound {
  as?: keyof typeof READERS;
  placeholder?: string;
  suggestions?: string[];
  multiline?: boolean;
}

export function Input({ path, label, hint, as = 'text', placeholder, suggestions, multiline }: InputProps) {
  const { text, type, error } = useTyped(path, (value) => [value].flat().join(', '), READERS[as]);
  const list = useId();
  const Tag = multiline ? 'textarea' : 'input';
  return (
    <>
      <Field {...{ label, hint, error }}>
        <Tag
          value={text}
          placeholder={placeholder}
          list={suggestions && list}
          inputMode={as === 'number' ? 'decimal' : undefined}
          autoComplete="off"
          spellCheck={multiline}
          onChange={({ target }) => type(target.value)}
        />
      </Field>
      {suggestions && (
        <datalist id={list}>
          {suggestions.map((one) => (
            <option key={one} value={one} />
          ))}
        </datalist>
      )}
    </>
  );
}

/** A value that is not on offer is shown all the same, as a select would otherwise pass another off for it. */
export function Options({ of, value }: { of: string[] | Record<string, string>; value: string }) {
  const options = Array.isArray(of) ? of.map((one) => [one, one]) : Object.entries(of);
  if (!options.some(([key]) => key === value)) options.unshift([value, value || 'Choose…']);
  return options.map(([key, caption]) => (
    <option key={key} value={key}>
      {caption}
    </option>
  ));
}

/** `fallback` is what holds while the key is absent. */
export function Choice({
  path,
  label,
  hint,
  options,
  fallback = '',
}: Bound & { options: string[] | Record<string, string>; fallback?: string }) {
  const { value, set, error } = useValue(path);
  const chosen = typeof value === 'string' ? value : fallback;
  return (
    <Field {...{ label, hint, error }}>
      <select
        value={chosen}
        onChange={({ target }) => set(target.value === fallback && fallback ? undefined : target.value)}
      >
        <Options of={options} value={chosen} />
      </select>
    </Field>
  );
}

export function Flag({ path, label, fallback = false }: Bound & { fallback?: boolean }) {
  const { value, set } = useValue(path);
  return (
    <Checkbox
      checked={Boolean(value ?? fallback)}
      onChange={({ target }) => set(target.checked === fallback ? undefined : target.checked)}
    >
      {label}
    </Checkbox>
  );
}

function readSchema(text: string): unknown {
  const schema = text.trim() === '' ? undefined : parseJson(text);
  if (schema !== undefined && !isRecord(schema)) throw new Error('A schema is a JSON object.');
  return schema;
}

export function Schema({ path, label, hint }: Bound) {
  const { mayEdit } = useStudio();
  const { text, type, error } = useTyped(path, (value) => JSON.stringify(value, null, 2), readSchema);
  return (
    <div className="field">
      <span className="caption">{label}</span>
      <Editor label={label} language="json" value={text} onChange={mayEdit ? type : undefined} maxHeight="220px" />
      <small className={error ? 'toned tone-bad' : 'muted'} role="status">
        {error ?? hint}
      </small>
    </div>
  );
}

/** A part that is either there or not, with its fields while it is. */
export function Optional({ path, label, hint, children }: Bound & { children: ReactNode }) {
  const { value, set } = useValue(path);
  return (
    <div className="stack group">
      <div className="field">
        <Checkbox checked={value !== undefined} onChange={({ target }) => set(target.checked ? {} : undefined)}>
          <strong>{label}</strong>
        </Checkbox>
        <small className="muted">{hint}</small>
      </div>
      {value !== undefined && children}
    </div>
  );
}

export const Group = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="stack group" role="group" aria-label={title}>
    <h3>{title}</h3>
    {children}
  </div>
);

export function Fields({ children }: { children: ReactNode }) {
  return (
    <fieldset className="stack" disabled={!useStudio().mayEdit}>
      {children}
    </fieldset>
  );
}
