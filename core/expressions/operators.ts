import { Optional } from '@marcbachmann/cel-js';
import { formatNumber, isExactNumber } from '../json.ts';
import { applyArithmeticOperator, compareNumeric, isOperand, roundResult } from './arithmetic.ts';
import type { ArithmeticOperator } from './arithmetic.ts';
import type { Budget } from './budget.ts';
import { getLibraryFunction } from './library.ts';
import {
  createOverloadError,
  getTypeName,
  isList,
  isMap,
  isNumeric,
  listKeys,
  toJsonNumber,
  toMapKey,
} from './values.ts';

export type BinaryOperation = (left: unknown, right: unknown, budget: Budget) => unknown;

const CHARACTERS_PER_COST = 16;
const LIBRARY_COST = 40;

const getLength = (value: unknown): number => (value instanceof Uint8Array ? value.length : 0);

function callLibraryOperator(operator: string, left: unknown, right: unknown, budget: Budget): unknown {
  if ([left, right].some((value) => isList(value) || isOperand(value)))
    throw createOverloadError(operator, [left, right]);
  budget.charge(LIBRARY_COST + (getLength(left) + getLength(right)) / 8);
  return getLibraryFunction('operator', operator, 2)([left, right]);
}

/** Comparing a long id with its own digits in quotes is a mistake, and `false` would let a `deny` rule miss it. */
function rejectQuotedNumber(number: unknown, text: unknown): void {
  if (typeof text === 'string' && isExactNumber(number) && number.rawJSON === text)
    throw new Error('A long number is compared with its digits as a string. Remove the quotes, or use string(…)');
}

function isEqual(left: unknown, right: unknown, budget: Budget): boolean {
  if (typeof left === 'string' && typeof right === 'string') {
    if (left.length === right.length) budget.charge(left.length / CHARACTERS_PER_COST);
    return left === right;
  }
  if (left === right) return true;
  if (typeof left === 'number' && typeof right === 'number') return false;
  budget.charge(2);
  if (isNumeric(left) && isNumeric(right)) return compareNumeric(left, right, budget) === 0;
  if (typeof left !== 'object' || typeof right !== 'object' || left === null || right === null) {
    rejectQuotedNumber(left, right);
    rejectQuotedNumber(right, left);
    return false;
  }
  if (isList(left) && isList(right)) {
    if (left.length !== right.length) return false;
    budget.charge(left.length);
    return left.every((item, index) => isEqual(item, right[index], budget));
  }
  if (isMap(left) && isMap(right)) {
    const keys = listKeys(left, budget);
    if (keys.length !== listKeys(right, budget).length) return false;
    return keys.every((key) => Object.hasOwn(right, key) && isEqual(left[key], right[key], budget));
  }
  return getTypeName(left) === getTypeName(right) && callLibraryOperator('==', left, right, budget) === true;
}

function isMember(item: unknown, container: unknown, budget: Budget): boolean {
  if (isMap(container))
    return (typeof item !== 'object' || isNumeric(item)) && findElement(container, item, budget) !== undefined;
  if (!isList(container)) throw createOverloadError('in', [item, container]);
  const index = container.findIndex((element) => isEqual(item, element, budget));
  budget.charge(2 * (index < 0 ? container.length : index));
  return index >= 0;
}

const createComparison =
  (operator: string, isSatisfied: (order: number) => boolean): BinaryOperation =>
  (left, right, budget) => {
    if (typeof left === 'number' && typeof right === 'number') return isSatisfied(left - right);
    budget.charge(2);
    if (isNumeric(left) && isNumeric(right)) return isSatisfied(compareNumeric(left, right, budget));
    if (typeof left !== 'string' || typeof right !== 'string')
      return callLibraryOperator(operator, left, right, budget);
    budget.charge((left.length + right.length) / CHARACTERS_PER_COST);
    return isSatisfied(left < right ? -1 : Number(left > right));
  };

export const RELATIONS = {
  '==': isEqual,
  '!=': (left, right, budget) => !isEqual(left, right, budget),
  in: isMember,
  '<': createComparison('<', (order) => order < 0),
  '<=': createComparison('<=', (order) => order <= 0),
  '>': createComparison('>', (order) => order > 0),
  '>=': createComparison('>=', (order) => order >= 0),
} satisfies Record<string, BinaryOperation>;

/** The result may be an `Approximation`, which only arithmetic accepts. */
export function applyArithmetic(operator: ArithmeticOperator, left: unknown, right: unknown, budget: Budget): unknown {
  budget.charge(5);
  if (isOperand(left) && isOperand(right)) return applyArithmeticOperator(operator, left, right, budget);
  if (operator === '+' && typeof left === 'string' && typeof right === 'string') {
    budget.charge((left.length + right.length) / CHARACTERS_PER_COST);
    return left + right;
  }
  if (operator === '+' && isList(left) && isList(right)) {
    budget.charge(left.length + right.length);
    return left.concat(right);
  }
  return callLibraryOperator(operator, roundResult(left, budget), roundResult(right, budget), budget);
}

/** The field or element `key` of `container`, or undefined if it has none. */
export function findElement(container: unknown, key: unknown, budget: Budget): unknown {
  if (isMap(container)) {
    const name = toMapKey(key);
    if (name !== key || name.length > 100) budget.charge(10 + name.length / 2);
    return Object.hasOwn(container, name) ? container[name] : undefined;
  }
  if (container instanceof Optional) return findElement(container.orValue(null), key, budget);
  const index = isList(container) && isNumeric(key) && toJsonNumber(key);
  return typeof index === 'number' ? (container as unknown[])[index] : undefined;
}

export function getElement(container: unknown, key: unknown, budget: Budget): unknown {
  const element = findElement(container, key, budget);
  if (container instanceof Optional) return Optional.of(element);
  if (element !== undefined) return element;
  if (!isList(container) || !isNumeric(key)) throw new Error(`No such key: ${toMapKey(key).slice(0, 200)}`);
  throw new Error(
    `No such key: index ${formatNumber(toJsonNumber(key))} is out of bounds for size ${container.length}`,
  );
}
