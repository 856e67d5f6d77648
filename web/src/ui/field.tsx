import { cloneElement, useId, useState } from 'react';
import type { ComponentProps, ReactElement, ReactNode } from 'react';

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: string;
  /** One `input`, `select` or `textarea`. */
  children: ReactElement<ComponentProps<'input'>>;
}

export function Field({ label, hint, error, children }: FieldProps) {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, 'aria-describedby': note ? `${id}-note` : undefined, 'aria-invalid': !!error })}
      {note && (
        <small id={`${id}-note`} className={error ? 'toned tone-bad' : 'muted'}>
          {note}
        </small>
      )}
    </div>
  );
}

export const Checkbox = ({ children, ...input }: ComponentProps<'input'>) => (
  <label className="check">
    <input type="checkbox" {...input} />
    {children}
  </label>
);

interface SegmentsProps<Value extends string> {
  label: string;
  /** Each value with its caption. */
  options: Record<Value, string>;
  value: NoInfer<Value>;
  onChange: (value: NoInfer<Value>) => void;
}

/** One of a few filters or views. */
export function Segments<Value extends string>({ label, options, value, onChange }: SegmentsProps<Value>) {
  return (
    <div className="segments" role="group" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {options[option]}
        </button>
      ))}
    </div>
  );
}

/** The texts of a form's fields. `bind(key)` gives a control its `value` and `onChange`. */
export function useForm<Key extends string>(initial: Record<Key, string>) {
  const [form, setForm] = useState(initial);
  const bind = (key: Key) => ({
    value: form[key],
    onChange: ({ target }: { target: { value: string } }) => setForm({ ...form, [key]: target.value }),
  });
  return [form, bind] as const;
}
