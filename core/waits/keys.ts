import { kindOf } from '../documents/shape.ts';
import { Refusal } from '../errors.ts';
import { asText } from '../expressions/template.ts';
import { isNumber } from '../json.ts';
import type { Json } from '../json.ts';
import { Label } from '../names.ts';

/** Keys are compared as text, because one system's 7 is another's "7". */
export function keyOf(name: string, value: Json): string {
  if (typeof value !== 'string' && !isNumber(value))
    throw new Refusal('invalid', `\`${name}\` gave ${kindOf(value)}, not text or a number.`);
  const key = asText(value);
  if (!Label.safeParse(key).success)
    throw new Refusal('invalid', `\`${name}\` must give one line of 1 to 200 characters.`);
  return key;
}
