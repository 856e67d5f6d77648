import { hash } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from './errors.ts';
import { canonical, isContainer, isExactNumber, isNumber, splitNumber } from './exact-json.ts';
import type * as exact from './exact-json.ts';
import { LIMITS, megabytes } from './limits.ts';
import type { Path, Problem } from './problems.ts';

export {
  canonical,
  cloneJson,
  formatNumber,
  isContainer,
  isExactNumber,
  isNumber,
  isObject,
  parseJson,
} from './exact-json.ts';
export type { ExactNumber, JsonNumber } from './exact-json.ts';
export type Json = exact.Json;
export type JsonObject = exact.JsonObject;

// Every value reaches these through a JSON or YAML parser, so walking it again would prove nothing.
export const Json = z.unknown() as z.ZodType<Json, Json>;
export const JsonObject = z.record(z.string(), Json);

/** A JSON number of any length. `z.number()` refuses an `ExactNumber`. */
export const AnyNumber = z.custom<exact.JsonNumber>(isNumber, { error: 'Expected a number.' }).meta({ type: 'number' });

/** Looks up a user's key without finding `constructor` and its like. */
export const own = <T>(record: Record<string, T> | undefined, key: string): T | undefined =>
  record && Object.hasOwn(record, key) ? record[key] : undefined;

export const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce((value, key) => (value as Record<string | number, unknown> | null | undefined)?.[key], root);

export const sha256 = (text: string): string => hash('sha256', text);
export const hashOf = (value: unknown): string => `sha256:${sha256(canonical(value))}`;

/** Whether a number has more than `LIMITS.number_digits` digits before or after its decimal point. */
export function exceedsDigitLimit({ rawJSON }: exact.ExactNumber): boolean {
  if (rawJSON.length <= LIMITS.number_digits && !/e/i.test(rawJSON)) return false;
  const { digits, exponent } = splitNumber(rawJSON);
  return Math.max(exponent, digits.length - exponent) > LIMITS.number_digits;
}

export const DIGIT_LIMIT = `more than the limit of ${LIMITS.number_digits} digits before or after the decimal point`;

/** Finds what Tollgate could not store exactly as its author wrote it. */
export function inexactValues(value: unknown, path: Path = []): Problem[] {
  if (typeof value === 'number' && !Number.isFinite(value))
    return [{ path, message: `${value} is not a JSON number.`, suggestion: 'Put it in quotes.' }];
  if (isExactNumber(value) && exceedsDigitLimit(value))
    return [{ path, message: `This number has ${DIGIT_LIMIT}.`, suggestion: 'Put it in quotes.' }];
  if (!isContainer(value)) return [];
  if (path.length >= LIMITS.nesting) {
    return [{ path: path.slice(0, 4), message: `Nested more than ${LIMITS.nesting} levels deep.` }];
  }
  if (Object.hasOwn(value, '__proto__')) return [{ path, message: 'The key "__proto__" is not allowed.' }];
  const keys: Path = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
  const children = value as Record<string | number, unknown>;
  // Most values are plain scalars, and need no path.
  return keys
    .filter((key) => typeof children[key] !== 'string' && !Number.isFinite(children[key]))
    .flatMap((key) => inexactValues(children[key], [...path, key]));
}

function requireWithinLimits(subject: string, value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null) return;
  if (isExactNumber(value)) {
    if (exceedsDigitLimit(value)) throw new Refusal('too_large', `${subject} has a number with ${DIGIT_LIMIT}.`);
    return;
  }
  if (depth === LIMITS.nesting)
    throw new Refusal('too_large', `${subject} is nested more than ${LIMITS.nesting} levels deep.`);
  for (const child of Object.values(value)) requireWithinLimits(subject, child, depth + 1);
}

/** Gives a value's size as JSON, refusing one that is past the limits. */
export function measure(subject: string, value: unknown): number {
  requireWithinLimits(subject, value, 0);
  const bytes = Buffer.byteLength(JSON.stringify(value));
  if (bytes > LIMITS.value_bytes) throw tooLarge(subject, LIMITS.value_bytes);
  return bytes;
}

export const tooLarge = (subject: string, limit: number): Refusal =>
  new Refusal('too_large', `${subject} is larger than the limit of ${megabytes(limit)}.`);
