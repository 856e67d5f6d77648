import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { Decimal, fromDecimal, requireDigitLimit, toDecimal } from '../decimal.ts';
import { isExactNumber } from '../json.ts';
import type { JsonNumber } from '../json.ts';
import type { Budget } from './budget.ts';
import { createOverloadError, isNumeric, toJsonNumber } from './values.ts';
import type { Numeric } from './values.ts';

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%';

const Quotient = Decimal.clone({ precision: 100 });
const LONG_RESULT_DIGITS = 34;
/** Below this, a double keeps at least four decimal places. */
const DOUBLE_RESULT_LIMIT = 1e11;

/**
 * A quotient that does not terminate, or a result computed from one. It has guard digits until the arithmetic around
 * it ends, so that `100.0 / 3 * 3` is 100.
 */
export class Approximation {
  constructor(
    readonly value: Decimal,
    readonly hasLongOperand: boolean,
  ) {}

  /** Ordinary operands give an ordinary number, which any tool accepts. */
  round(budget: Budget): JsonNumber {
    budget.charge(DECIMAL_COST);
    if (!this.hasLongOperand && this.value.abs().lessThan(DOUBLE_RESULT_LIMIT) && this.value.e > -300)
      return this.value.toNumber();
    return fromDecimal(this.value.toSignificantDigits(Math.max(LONG_RESULT_DIGITS, this.value.e + 5)));
  }
}

export type Operand = Numeric | Approximation;
export const isOperand = (value: unknown): value is Operand => isNumeric(value) || value instanceof Approximation;

export const roundResult = <Value>(value: Value | Approximation, budget: Budget): Value | JsonNumber =>
  value instanceof Approximation ? value.round(budget) : value;

const DECIMAL_COST = 100;

export function readDecimal(value: Operand, budget: Budget): Decimal {
  const decimal = value instanceof Approximation ? value.value : toDecimal(toJsonNumber(value));
  budget.charge(DECIMAL_COST + (isExactNumber(value) ? value.rawJSON.length : 0) + Math.abs(decimal.e));
  return decimal;
}

export function requireInt64(value: bigint): bigint {
  if (BigInt.asIntN(64, value) !== value) throw new Error(`integer overflow: ${value}`);
  return value;
}

const INTEGER_OPERATIONS: Record<ArithmeticOperator, (left: bigint, right: bigint) => bigint> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '%': (left, right) => left % right,
};

/** A decimal of up to 15 significant digits survives conversion to a double and back. */
const SHORT_LIMIT = 1e15;
const MAX_SCALE = 1e7;

/** The power of ten that makes `value` an integer, or NaN if there is none up to `MAX_SCALE`. */
function findScale(value: number): number {
  for (let scale = 1; scale <= MAX_SCALE; scale *= 10) if (Math.round(value * scale) / scale === value) return scale;
  return NaN;
}

/** Computes with short decimals, such as prices, as scaled integers: 30 times faster than the decimal library. */
function calculateShort(operator: ArithmeticOperator, left: number, right: number): number | undefined {
  const scale = Math.max(findScale(left), findScale(right));
  const [a, b] = [Math.round(left * scale), Math.round(right * scale)];
  if (!(Math.abs(a) < SHORT_LIMIT && Math.abs(b) < SHORT_LIMIT)) return undefined;
  const unscale = (integer: number, divisor: number): number | undefined =>
    Math.abs(integer) < SHORT_LIMIT ? integer / divisor + 0 : undefined;
  if (operator === '+') return unscale(a + b, scale);
  if (operator === '-') return unscale(a - b, scale);
  if (operator === '*') return unscale(a * b, scale * scale);
  if (operator === '%') return unscale(a % b, scale);
  const quotientScale = findScale(a / b);
  const quotient = Math.round((a / b) * quotientScale);
  const dividend = a * quotientScale;
  return Math.abs(dividend) < SHORT_LIMIT && quotient * b === dividend ? unscale(quotient, quotientScale) : undefined;
}

const DECIMAL_METHODS = { '+': 'add', '-': 'sub', '*': 'mul', '/': 'div', '%': 'mod' } as const;

const isLong = (value: Operand): boolean =>
  value instanceof Approximation ? value.hasLongOperand : isExactNumber(toJsonNumber(value));

function calculateDecimal(operator: ArithmeticOperator, left: Operand, right: Operand, budget: Budget): Operand {
  const [a, b] = [readDecimal(left, budget), readDecimal(right, budget)];
  const [aDigits, bDigits] = [a.precision() + Math.abs(a.e), b.precision() + Math.abs(b.e)];
  budget.charge((operator === '/' ? 4 * DECIMAL_COST : DECIMAL_COST) + (aDigits + bDigits) ** 2 / 50);
  if ((operator === '/' || operator === '%') && b.isZero()) throw createZeroDivisorError(operator);
  const result = requireDigitLimit(
    new Decimal((operator === '/' ? Quotient : Decimal)[DECIMAL_METHODS[operator]](a, b)),
  );
  const isApproximate = left instanceof Approximation || right instanceof Approximation;
  if (!isApproximate && (operator !== '/' || result.times(b).equals(a))) return fromDecimal(result);
  // Subtraction can cancel all but the guard digits, as in `1.0 / 3 * 3 - 1`.
  const isCancelled = (operator === '+' || operator === '-') && Math.min(a.e, b.e) - result.e > Quotient.precision - 10;
  return new Approximation(
    isCancelled ? new Decimal(0) : result.toSignificantDigits(Quotient.precision),
    isLong(left) || isLong(right),
  );
}

const createZeroDivisorError = (operator: string): Error =>
  new Error(operator === '/' ? 'division by zero' : 'modulo by zero');

/** `int` and `uint` follow CEL. A `double` is a decimal, and also mixes with an `int`. */
export function applyArithmeticOperator(
  operator: ArithmeticOperator,
  left: Operand,
  right: Operand,
  budget: Budget,
): Operand {
  const isUnsigned = left instanceof UnsignedInt;
  if (isUnsigned !== right instanceof UnsignedInt) throw createOverloadError(operator, [left, right]);
  if (isUnsigned || (typeof left === 'bigint' && typeof right === 'bigint')) {
    const [a, b] = [left.valueOf(), right.valueOf()] as [bigint, bigint];
    if ((operator === '/' || operator === '%') && b === 0n) throw createZeroDivisorError(operator);
    const result = INTEGER_OPERATIONS[operator](a, b);
    return isUnsigned ? new UnsignedInt(result) : requireInt64(result);
  }
  // A remainder is discontinuous: with guard digits, `1.0 / 3 * 3 % 1` would be 0.99… and round to 1.
  if (operator === '%' && (left instanceof Approximation || right instanceof Approximation))
    return applyArithmeticOperator(operator, roundResult(left, budget), roundResult(right, budget), budget);
  const isShort = typeof left !== 'object' && typeof right !== 'object';
  const result = isShort ? calculateShort(operator, Number(left), Number(right)) : undefined;
  return result ?? calculateDecimal(operator, left, right, budget);
}

export function negateNumber(value: unknown, budget: Budget): Operand {
  if (!isOperand(value) || value instanceof UnsignedInt) throw createOverloadError('-', [value]);
  return typeof value === 'bigint' ? requireInt64(-value) : applyArithmeticOperator('-', 0, value, budget);
}

/** Negative, zero or positive as `left` is less than, equal to or greater than `right`. */
export function compareNumeric(left: Numeric, right: Numeric, budget: Budget): number {
  const [a, b] = [toJsonNumber(left), toJsonNumber(right)];
  // Rounding to a double keeps the order, so only numbers that round to the same double need their digits compared.
  const difference = toDouble(a, budget) - toDouble(b, budget);
  if (Math.abs(difference) > 0 || (typeof a === 'number' && typeof b === 'number')) return difference;
  return readDecimal(a, budget).comparedTo(readDecimal(b, budget));
}

function toDouble(value: JsonNumber, budget: Budget): number {
  if (typeof value === 'number') return value;
  budget.charge(value.rawJSON.length);
  return Number(value.rawJSON);
}

/** Rounds half away from zero. */
export function roundNumber(value: Numeric, decimalPlaces: number, budget: Budget): JsonNumber {
  if (!Number.isInteger(decimalPlaces) || decimalPlaces < 0 || decimalPlaces > 100)
    throw new Error(`round() takes 0 to 100 decimal places, not ${decimalPlaces}`);
  if (typeof value === 'number') {
    const [scale, targetScale] = [findScale(value), 10 ** decimalPlaces];
    if (scale <= targetScale) return value;
    const [magnitude, step] = [Math.round(Math.abs(value) * scale), scale / targetScale];
    const rounded = magnitude + step / 2 - ((magnitude + step / 2) % step);
    if (magnitude < SHORT_LIMIT) return (Math.sign(value) * rounded) / scale + 0;
  }
  return fromDecimal(readDecimal(value, budget).toDecimalPlaces(decimalPlaces, Decimal.ROUND_HALF_UP));
}

export function truncateNumber(value: Numeric, budget: Budget): bigint {
  if (typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return BigInt(Math.trunc(value));
  return BigInt(readDecimal(value, budget).trunc().toFixed());
}
