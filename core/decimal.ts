import { Decimal as DecimalLibrary } from 'decimal.js';
import { Refusal } from './errors.ts';
import { formatNumber, parseNumber } from './exact-json.ts';
import type { JsonNumber } from './exact-json.ts';
import { DIGIT_LIMIT, exceedsDigitLimit } from './json.ts';
import { LIMITS } from './limits.ts';

/** With this precision, no sum, product or remainder of two numbers within the digit limit is rounded. */
export const Decimal = DecimalLibrary.clone({ precision: 4 * LIMITS.number_digits + 1 });
export type Decimal = DecimalLibrary;

const createDigitLimitError = (): Refusal => new Refusal('too_large', `A number has ${DIGIT_LIMIT}.`);

export function toDecimal(value: JsonNumber | bigint): Decimal {
  if (typeof value === 'object' && exceedsDigitLimit(value)) throw createDigitLimitError();
  return new Decimal(typeof value === 'object' ? value.rawJSON : value);
}

export function requireDigitLimit(value: Decimal): Decimal {
  if (value.e >= LIMITS.number_digits || value.decimalPlaces() > LIMITS.number_digits) throw createDigitLimitError();
  return value;
}

export const fromDecimal = (value: Decimal): JsonNumber =>
  parseNumber(formatNumber({ rawJSON: requireDigitLimit(value).toString() }));

/** Negative, zero or positive as `left` is less than, equal to or greater than `right`. */
export function compareNumbers(left: JsonNumber, right: JsonNumber): number {
  // Distinct doubles print as distinct decimals, in the same order.
  if (typeof left === 'number' && typeof right === 'number') return left - right;
  return toDecimal(left).comparedTo(toDecimal(right));
}
