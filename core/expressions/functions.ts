import { Optional } from '@marcbachmann/cel-js';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { Decimal, fromDecimal } from '../decimal.ts';
import { formatNumber, isNumber, own, parseJson } from '../json.ts';
import { compilePattern, findCompiledPattern, matchPattern } from '../patterns.ts';
import { requireInt64, roundNumber, truncateNumber } from './arithmetic.ts';
import type { Budget } from './budget.ts';
import { getBuiltIn, getLibraryFunction } from './library.ts';
import { createOverloadError, getTypeName, isList, isMap, isNumeric, listKeys, toJsonNumber } from './values.ts';

export type CelFunction = (args: unknown[], budget: Budget) => unknown;

const DECIMAL_TEXT = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,6})?$/i;
// The zone may also be written as PostgreSQL (`+00`), git (` +0000`) or Ruby (` UTC`) prints it.
const RFC_3339 = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?: ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?$/i;
const HTTP_DATE = /^(?:[a-z]{3}, )?(\d\d?) ([a-z]{3}) (\d{4}) \d\d:\d\d/i;
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const MAX_DURATION_CHARACTERS = 64;
/** One step of the pattern engine's slowest path takes 40 ns. */
const PATTERN_STEP_COST = 2;

/** `new Date` turns 30 February into 2 March, and guesses at text in other formats. */
function requireCalendarDate(text: string): void {
  const [, day = '', month = '', year = ''] = HTTP_DATE.exec(text) ?? [];
  const monthNumber = String(MONTHS.indexOf(month.toLowerCase()) + 1);
  const date = RFC_3339.exec(text)?.[1] ?? (day && `${year}-${monthNumber.padStart(2, '0')}-${day.padStart(2, '0')}`);
  if (!date) throw new Error('timestamp() requires a string in ISO 8601 format');
  if (new Date(date).getUTCDate() !== Number(date.slice(-2))) throw new Error(`The date ${date} does not exist`);
}

function requireOptional(name: string, value: unknown): Optional {
  if (value instanceof Optional) return value;
  throw createOverloadError(name, [value]);
}

/** The overloads that replace the library's. Each returns undefined for arguments that it leaves to the library. */
const OVERLOADS: Record<string, CelFunction> = {
  dyn: ([value]) => value,
  type([value]) {
    if (isNumber(value) || isList(value) || isMap(value)) return getBuiltIn(getTypeName(value));
    return undefined;
  },
  size([value], budget) {
    if (isMap(value)) return BigInt(listKeys(value, budget).length);
    return isList(value) ? BigInt(value.length) : undefined;
  },
  int([value], budget) {
    if (value === '') throw new Error('int() cannot convert an empty string');
    return isNumeric(value) ? requireInt64(truncateNumber(value, budget)) : undefined;
  },
  uint([value], budget) {
    if (value === '') throw new Error('uint() cannot convert an empty string');
    return isNumeric(value) ? new UnsignedInt(truncateNumber(value, budget)) : undefined;
  },
  double([value], budget) {
    if (typeof value !== 'string') return isNumeric(value) ? toJsonNumber(value) : undefined;
    budget.charge(150 + 2 * value.length);
    if (!DECIMAL_TEXT.test(value)) throw new Error('double() requires a decimal number, such as "12.5"');
    return fromDecimal(new Decimal(value));
  },
  string([value], budget) {
    if (!isNumeric(value)) return undefined;
    const text = formatNumber(toJsonNumber(value));
    budget.charge(10 + text.length);
    return text;
  },
  round([value, decimalPlaces], budget) {
    if (!isNumeric(value) || !isNumeric(decimalPlaces)) throw createOverloadError('round', [value, decimalPlaces]);
    return roundNumber(value, Number(formatNumber(toJsonNumber(decimalPlaces))), budget);
  },
  timestamp([value], budget) {
    budget.charge(100);
    if (typeof value === 'string') requireCalendarDate(value);
    return undefined;
  },
  duration([value], budget) {
    if (typeof value !== 'string') return undefined;
    // The library's parser is cubic in the length of the text.
    if (value.length > MAX_DURATION_CHARACTERS) throw new Error('Invalid duration string: it is too long');
    budget.charge(50 + value.length ** 3 / 20);
    return undefined;
  },
  json([bytes], budget) {
    if (!(bytes instanceof Uint8Array)) return undefined;
    budget.charge(50 + 2 * bytes.length);
    return parseJson(new TextDecoder().decode(bytes));
  },
  matches([text, source], budget) {
    if (typeof text !== 'string' || typeof source !== 'string') throw createOverloadError('matches', [text, source]);
    budget.charge(20 + source.length / 16);
    const { size } = findCompiledPattern(source) ?? budget.chargeElapsed(Infinity, () => compilePattern(source));
    return budget.chargeElapsed(PATTERN_STEP_COST * size * (text.length + 20), () => matchPattern(source, text));
  },
  none: () => Optional.none(),
  of: ([, value]) => Optional.of(value),
  hasValue: ([value]) => requireOptional('hasValue', value).hasValue(),
  value: ([value]) => requireOptional('value', value).value(),
};

const getLength = (value: unknown): number =>
  typeof value === 'string' || value instanceof Uint8Array ? value.length : 0;

/** An upper bound on the cost of a library function, known before it runs. */
function estimateCost(name: string, args: unknown[]): number {
  const [target, argument] = args;
  const [length, argumentLength] = [getLength(target), getLength(argument)];
  switch (name) {
    case 'startsWith':
    case 'endsWith':
      return argumentLength / 4;
    case 'substring':
      return 0;
    // V8's search is linear only for a needle of up to 250 characters, and is naive from the end.
    case 'contains':
    case 'indexOf':
      return (length / 4) * Math.ceil(argumentLength / 250) ** 2;
    case 'lastIndexOf':
      return (length * argumentLength) / 8;
    case 'split':
      return (length / 2) * Math.max(2 - argumentLength, Math.ceil(argumentLength / 250) ** 2);
    case 'join':
      return isList(target)
        ? target.reduce<number>((sum, item) => sum + 3 + (getLength(item) + argumentLength) / 8, 0)
        : 0;
    default:
      // A getter with a time zone builds a formatter on each call.
      return target instanceof Date && argumentLength > 0 ? 5000 : length / 2;
  }
}

const CALL_COST = 5;
const LIBRARY_COST = 25;

/** A method's first argument is its receiver. */
export function resolveFunction(style: 'function' | 'method', name: string, argumentCount: number): CelFunction {
  const overload = own(OVERLOADS, name);
  const callLibrary = getLibraryFunction(style, name, argumentCount);
  return (args, budget) => {
    budget.charge(CALL_COST);
    const result = overload?.(args, budget);
    if (result !== undefined) return result;
    budget.charge(LIBRARY_COST + estimateCost(name, args));
    return callLibrary(args);
  };
}
