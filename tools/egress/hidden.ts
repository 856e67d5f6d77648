import { hideSecrets } from '../../core/config/secrets.ts';
import { parseJson } from '../../core/json.ts';

/** Hides secrets in every text of a JSON value. */
export function hiddenIn<Value>(value: Value, secrets: string[]): Value {
  if (secrets.length === 0) return value;
  const hide = (_key: string, part: unknown): unknown => (typeof part === 'string' ? hideSecrets(part, secrets) : part);
  return parseJson(JSON.stringify(value, hide)) as Value;
}
