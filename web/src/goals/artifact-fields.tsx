import { parseJson } from '../../../core/exact-json.ts';
import type { Artifact } from '../../../core/goals/artifacts.ts';
import { explain } from '../api/client.ts';
import { Field } from '../ui/field.tsx';

export const NO_ARTIFACT = { type: '', json: '' };
type Typed = typeof NO_ARTIFACT;

export function artifactOf({ type, json }: Typed): Artifact | undefined {
  if (type === '') return undefined;
  try {
    return { type, value: json.trim() === '' ? undefined : (parseJson(json) as Artifact['value']) };
  } catch (cause) {
    throw new Error(`The artifact’s value is not valid JSON. ${explain(cause)}`, { cause });
  }
}

export const ArtifactFields = ({
  value,
  placeholder,
  onChange,
}: {
  value: Typed;
  placeholder: string;
  onChange: (value: Typed) => void;
}) => (
  <>
    <Field label="Artifact type">
      <input
        value={value.type}
        placeholder={placeholder}
        autoComplete="off"
        onChange={({ target }) => onChange({ ...value, type: target.value })}
      />
    </Field>
    {value.type !== '' && (
      <Field label="Artifact value" hint="As JSON.">
        <textarea
          className="mono"
          spellCheck={false}
          value={value.json}
          onChange={({ target }) => onChange({ ...value, json: target.value })}
        />
      </Field>
    )}
  </>
);
