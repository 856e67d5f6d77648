import { Optional } from '@marcbachmann/cel-js';
import { Duration, UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { parseNumber } from '../exact-json.ts';
import { formatNumber, isExactNumber, isNumber } from '../json.ts';
import type { Json, JsonNumber } from '../json.ts';
import type { Budget } from './budget.ts';

// A CEL value is a JSON value, in which every number is a `double`, or one of: a bigint (`int`), an UnsignedInt, a
// Uint8Array, a Date, a Duration, an Optional or a type.

export type Numeric = JsonNumber | bigint | UnsignedInt;
export type CelMap = Record<string, unknown>;

export const isNumeric = (value: unknown): value is Numeric =>
  typeof value === 'bigint' || isNumber(value) || value instanceof UnsignedInt;

export const isList = (value: unknown): value is unknown[] => Array.isArray(value);

export function isMap(value: unknown): value is CelMap {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return true;
  return prototype === null ? !isExactNumber(value) : Object.getPrototypeOf(prototype) === null;
}

export function getTypeName(value: unknown): string {
  if (value === null) return 'null';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'bigint') return 'int';
  if (isNumber(value)) return 'double';
  if (isList(value)) return 'list';
  if (isMap(value)) return 'map';
  if (value instanceof UnsignedInt) return 'uint';
  if (value instanceof Uint8Array) return 'bytes';
  if (value instanceof Date) return 'google.protobuf.Timestamp';
  if (value instanceof Duration) return 'google.protobuf.Duration';
  return value instanceof Optional ? 'optional' : 'type';
}

export const createOverloadError = (name: string, args: unknown[]): Error =>
  new Error(
    /^\w/.test(name) && name !== 'in'
      ? `found no matching overload for '${name}(${args.map(getTypeName).join(', ')})'`
      : `no such overload: ${args.length > 1 ? `${getTypeName(args[0])} ` : ''}${name} ${getTypeName(args.at(-1))}`,
  );

export function toJsonNumber(value: Numeric): JsonNumber {
  if (typeof value === 'number' || isExactNumber(value)) return value;
  const integer = value.valueOf();
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : parseNumber(String(integer));
}

/** Map keys are strings, as in JSON. */
export function toMapKey(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return String(value);
  if (isNumeric(value)) return formatNumber(toJsonNumber(value));
  throw new Error(`A map key must be a string, a number or a bool, not ${getTypeName(value)}`);
}

const KEY_COST = 4;

export function listKeys(map: CelMap, budget: Budget): string[] {
  const keys = Object.keys(map);
  // V8 sorts the keys of a large object on each enumeration.
  budget.charge(keys.length * (keys.length > 100 ? 4 * KEY_COST : KEY_COST));
  return keys;
}

/** Converts a CEL value to JSON. A list or a map that is JSON already is shared, not copied. */
export function toJson(value: unknown, budget: Budget): Json {
  budget.chargeOutput(typeof value === 'string' ? value.length + 1 : 1);
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (isList(value)) {
    budget.charge(value.length);
    let copy: unknown[] | undefined;
    for (let index = 0; index < value.length; index++) {
      const item = toJson(value[index], budget);
      if (item !== value[index]) (copy ??= [...value])[index] = item;
    }
    return (copy ?? value) as Json;
  }
  if (isMap(value)) {
    let copy: CelMap | undefined;
    const keys = Object.keys(value);
    budget.charge(1 + 2 * keys.length);
    for (const key of keys) {
      budget.chargeOutput(key.length);
      const item = toJson(value[key], budget);
      if (item !== value[key]) (copy ??= { ...value })[key] = item;
    }
    return (copy ?? value) as Json;
  }
  if (isExactNumber(value)) budget.chargeOutput(value.rawJSON.length);
  if (isNumeric(value)) return toJsonNumber(value);
  if (!(value instanceof Date))
    throw new Error('The result is not JSON. End an optional with .orValue(…), or convert with string(…)');
  budget.charge(50);
  return value.toISOString();
}
