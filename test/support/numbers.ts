import * as fc from 'fast-check';

/** Numbers at or past the precision of a double. */
export const LONG_NUMBERS = [
  '8123456789012345671',
  '-9007199254740993',
  '88888888888888.88',
  '888888888888888.88',
  '1.000000000000000001',
  '1000000000000000000000',
  '115792089237316195423570985008687907853269984665640564039457584007913129639935',
];

const digits = (minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...'0001234567899'), minLength, maxLength, size: 'max' });

/** A decimal in plain notation, with up to `maxDigits` digits on each side of the point and no redundant zero. */
export const decimalLiteral = (maxDigits: number) =>
  fc.tuple(fc.boolean(), digits(1, maxDigits), digits(0, maxDigits)).map(([isNegative, whole, fraction]) => {
    const magnitude = `${BigInt(whole)}.${fraction}`.replace(/\.?0*$/, '');
    return isNegative && magnitude !== '0' ? `-${magnitude}` : magnitude;
  });

/** The next number with the same count of digits differs from `literal` by less than a double can tell. */
export const changeLastDigit = (literal: string) => literal.slice(0, -1) + (literal.endsWith('7') ? '6' : '7');
