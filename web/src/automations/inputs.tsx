import { useState } from 'react';
import type { ReactNode } from 'react';
import { parseJson } from '../../../core/exact-json.ts';
import type { Json, JsonObject } from '../../../core/json.ts';
import { plain } from '../../../core/visible.ts';
import { explain } from '../api/client.ts';
import { Field } from '../ui/field.tsx';
import { Text } from '../ui/text.tsx';

const shown = (value: Json): string => plain(typeof value === 'string' ? value : JSON.stringify(value));
const choicesOf = (schema: JsonObject): Json[] | undefined =>
  Array.isArray(schema.enum) ? schema.enum : schema.type === 'boolean' ? [true, false] : undefined;
const isText = (schema: JsonObject): boolean => !choicesOf(schema) && [schema.type].flat().includes('string');

function control(schema: JsonObject, value: string, onValue: (text: string) => void) {
  const bound = {
    value,
    required: schema.default === undefined,
    onChange: ({ target }: { target: { value: string } }) => onValue(target.value),
  };
  const placeholder = schema.default === undefined ? undefined : shown(schema.default);
  const choices = choicesOf(schema);
  if (choices) {
    return (
      <select {...bound}>
        <option value="">{placeholder === undefined ? 'Choose one' : `Default: ${placeholder}`}</option>
        {choices.map((choice, index) => (
          <option key={index} value={JSON.stringify(choice)}>
            {shown(choice)}
          </option>
        ))}
      </select>
    );
  }
  if (isText(schema)) return <textarea className="growing" rows={1} placeholder={placeholder} {...bound} />;
  if (schema.type === 'number' || schema.type === 'integer')
    return <input type="number" step={schema.type === 'integer' ? 1 : 'any'} placeholder={placeholder} {...bound} />;
  return <textarea className="mono" placeholder={placeholder ?? 'JSON'} {...bound} />;
}

function valueOf(name: string, schema: JsonObject, text: string): Json {
  if (isText(schema)) return text;
  try {
    // A number field allows ".5" and "007", which JSON does not.
    return parseJson(text.replace(/^(-?)0*(?=\d)/, '$1').replace(/^(-?)\./, '$10.')) as Json;
  } catch (cause) {
    throw new Error(`${name}: ${explain(cause)}`, { cause });
  }
}

/** A field for each input, by its schema. `read` leaves out the empty ones, and throws if one cannot be read. */
export function useInputsForm(inputs: Record<string, JsonObject>): { fields: ReactNode; read: () => JsonObject } {
  const [texts, setTexts] = useState<ReadonlyMap<string, string>>(new Map());
  const entries = Object.entries(inputs).map(([name, schema]) => ({ name, schema, text: texts.get(name) ?? '' }));
  return {
    fields: entries.map(({ name, schema, text }) => (
      <Field
        key={name}
        label={schema.default === undefined ? name : `${name} (optional)`}
        hint={typeof schema.description === 'string' && <Text>{schema.description}</Text>}
      >
        {control(schema, text, (next) => setTexts(new Map(texts).set(name, next)))}
      </Field>
    )),
    read: () =>
      Object.fromEntries(
        entries.filter(({ text }) => text !== '').map(({ name, schema, text }) => [name, valueOf(name, schema, text)]),
      ),
  };
}
