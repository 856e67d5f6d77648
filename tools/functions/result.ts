import { parseNumber } from '../../core/exact-json.ts';
import { tooLarge } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';

const JSON_TYPES = new Set(['Object', 'Array', 'Null', 'Undefined', 'String', 'Boolean', 'Module']);

/** What `JSON.stringify` would silently drop or change in a value, of which `converted` is the `toJSON` result. */
function describeLoss(original: unknown, converted: unknown): string | undefined {
  if (original instanceof Date && converted === null) return 'an invalid Date, which is not a JSON value';
  if (typeof converted === 'number') {
    if (!Number.isFinite(converted)) return `${converted}, which is not a JSON number`;
    // From 1e21 a number prints with an exponent, and cannot be taken for an id.
    const isUnsafe = Math.abs(converted) > Number.MAX_SAFE_INTEGER && Math.abs(converted) < 1e21;
    return isUnsafe ? `${converted}, an integer past 2^53 that may have been rounded. Return a bigint` : undefined;
  }
  const type = Object.prototype.toString.call(converted).slice('[object '.length, -1);
  return JSON_TYPES.has(type) ? undefined : `a value of type ${type}, which is not a JSON value`;
}

function replaceValue(this: Record<string, unknown>, key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return parseNumber(String(value));
  const loss = describeLoss(this[key], value);
  if (loss === undefined) return value;
  throw new TypeError(`The function's result${key === '' ? ' is' : ` has, at "${key}",`} ${loss}.`);
}

/** A function's result as JSON. A bigint becomes a JSON number, and `undefined` is null or an absent key. */
export function serializeResult(result: unknown): string {
  const result_json = JSON.stringify(result ?? null, replaceValue);
  if (Buffer.byteLength(result_json) > LIMITS.value_bytes) throw tooLarge('The result', LIMITS.value_bytes);
  return result_json;
}
