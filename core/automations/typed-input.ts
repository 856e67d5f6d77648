import { inexactValues, parseJson } from '../json.ts';
import type { Json, JsonObject } from '../json.ts';

/** An input's schema decides how typed text is read, so that `order=007` stays text and `amount=7` becomes a number. */
export function typedInput(text: string, { type, enum: allowed }: JsonObject = {}): Json {
  if ([type].flat().includes('string') || (Array.isArray(allowed) && allowed.includes(text))) return text;
  try {
    const value = parseJson(text) as Json;
    return inexactValues(value).length === 0 ? value : text;
  } catch {
    return text;
  }
}
