// The JSON reader of the server, the CLI, the SDK and the control panel. It imports nothing, so that each can load it.

/**
 * A JSON number that a JavaScript number would round, made by `JSON.rawJSON`. `JSON.stringify` writes its digits as a
 * JSON number. `structuredClone` and `postMessage` turn it into a plain object, so pass JSON text between threads.
 */
export interface ExactNumber {
  readonly rawJSON: string;
}

/** A JavaScript number stands for the decimal that `String` prints: `0.1` is exactly one tenth. */
export type JsonNumber = number | ExactNumber;

export type Json = string | JsonNumber | boolean | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

// In a browser without `JSON.rawJSON`, only the reading of a long number fails.
const { rawJSON, isRawJSON = () => false } = JSON as unknown as {
  rawJSON: (text: string) => ExactNumber;
  isRawJSON?: (value: unknown) => boolean;
};

export const isExactNumber = (value: unknown): value is ExactNumber => typeof value === 'object' && isRawJSON(value);

export const isNumber = (value: unknown): value is JsonNumber => typeof value === 'number' || isExactNumber(value);

/** Whether `value` is an array or an object. `typeof` alone would also accept an `ExactNumber`. */
export const isContainer = (value: unknown): value is Json[] | JsonObject =>
  typeof value === 'object' && value !== null && !isRawJSON(value);

export const isObject = (value: unknown): value is JsonObject => isContainer(value) && !Array.isArray(value);

export const hasExactNumber = (value: unknown): boolean =>
  isExactNumber(value) || (isContainer(value) && Object.values(value).some(hasExactNumber));

/** A number as ±0.`digits` × 10^`exponent`, with no leading or trailing zero in `digits`. Zero has no digits. */
export function splitNumber(literal: string): { sign: string; digits: string; exponent: number } {
  const sign = literal.startsWith('-') ? '-' : '';
  const [mantissa = '', written = '0'] = literal.slice(sign.length).split(/e/i);
  const [whole = '', fraction = ''] = mantissa.split('.');
  const padded = whole + fraction;
  const start = padded.search(/[1-9]/);
  if (start < 0) return { sign: '', digits: '', exponent: 0 };
  let end = padded.length;
  while (padded[end - 1] === '0') end--;
  return { sign, digits: padded.slice(start, end), exponent: Number(written) + whole.length - start };
}

const hasExponent = (literal: string): boolean => /e/i.test(literal);

/** Whether the JSON number `literal` has the same value after `Number` and `String`. */
function isRoundTripSafe(literal: string, value = Number(literal)): boolean {
  const printed = String(value);
  if (printed === literal) return true;
  // In plain notation, two ways of writing one value can differ only by trailing zeros.
  if (!Number.isFinite(value) || !(literal.endsWith('0') || hasExponent(literal) || hasExponent(printed))) return false;
  const [before, after] = [splitNumber(literal), splitNumber(printed)];
  return before.digits === after.digits && before.exponent === after.exponent;
}

/** An integer past 2^53 keeps its literal even if it round-trips: `BigInt` would change it, or `String` its notation. */
function fitsNumber(literal: string): boolean {
  const value = Number(literal);
  const isInRange = Math.abs(value) <= Number.MAX_SAFE_INTEGER || (Math.abs(value) >= 1e21 && hasExponent(literal));
  return isInRange && isRoundTripSafe(literal, value);
}

/** Reads one JSON number. */
export const parseNumber = (literal: string): JsonNumber => (fitsNumber(literal) ? Number(literal) : rawJSON(literal));

const MAX_PADDING_ZEROS = 40;

/** Whether a literal with no exponent is free of the zeros that `formatNumber` would drop. */
const isNormalized = (literal: string): boolean =>
  !literal.endsWith('0') && !literal.startsWith('0.0') && !literal.startsWith('-0.0');

/** Every significant digit, with an exponent only for an extreme magnitude. Equal numbers give equal text. */
export function formatNumber(value: JsonNumber): string {
  const literal = typeof value === 'number' ? String(value) : value.rawJSON;
  if (!hasExponent(literal) && (typeof value === 'number' || isNormalized(literal))) return literal;
  const { sign, digits, exponent } = splitNumber(literal);
  if (digits === '') return '0';
  if (-exponent > MAX_PADDING_ZEROS || exponent - digits.length > MAX_PADDING_ZEROS) {
    const mantissa = digits.length > 1 ? `${digits.slice(0, 1)}.${digits.slice(1)}` : digits;
    return `${sign}${mantissa}e${exponent > 0 ? '+' : ''}${exponent - 1}`;
  }
  if (exponent <= 0) return `${sign}0.${'0'.repeat(-exponent)}${digits}`;
  if (exponent >= digits.length) return sign + digits.padEnd(exponent, '0');
  return `${sign}${digits.slice(0, exponent)}.${digits.slice(exponent)}`;
}

/** RFC 8785, extended to the numbers that it would round. Equal values give equal text. */
export function canonical(value: unknown): string {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new TypeError(`${value} is not a JSON number.`);
  if (isExactNumber(value)) return isRoundTripSafe(value.rawJSON) ? String(Number(value.rawJSON)) : formatNumber(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if ('toJSON' in value && typeof value.toJSON === 'function') return canonical(parseJson(JSON.stringify(value)));
  if (Array.isArray(value)) return `[${value.map((item: unknown) => canonical(item ?? null)).join()}]`;
  const members = Object.keys(value)
    .sort()
    .filter((key) => Reflect.get(value, key) !== undefined)
    .map((key) => `${JSON.stringify(key)}:${canonical(Reflect.get(value, key))}`);
  return `{${members.join()}}`;
}

// Up to 15 digits with no exponent always fit a JavaScript number.
const LONG_NUMBER = /(?:^|[:,[])\s*(-?\d(?:[\d.]{15,}(?:[eE][+-]?\d+)?|[\d.]*[eE][+-]?\d+))(?=\s*(?:[,\]}]|$))/g;

/** The index after the closing quote of the string that opens at `start`. */
function findStringEnd(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashCount = 0;
    while (text[quote - backslashCount - 1] === '\\') backslashCount++;
    if (backslashCount % 2 === 0) return quote + 1;
  }
  return text.length;
}

// Temporal's workflow sandbox has no `crypto`.
const createPrefix = (): string =>
  `#${typeof crypto === 'undefined' ? Math.random() : crypto.getRandomValues(new BigUint64Array(1)).join()}#`;

/**
 * Carries exact numbers through `JSON.parse`, ours or a library's, as strings with a random prefix. A reviver with
 * source access does the same 5 to 100 times more slowly: 4 s for an 8 MB array.
 */
export class NumberMask {
  #prefix?: string;

  /** Replaces each number in the JSON `text` that `JSON.parse` would round with a string. */
  mask(text: string): string {
    let masked = '';
    let copiedIndex = 0;
    let stringEnd = 0;
    let nextQuote = text.indexOf('"');
    LONG_NUMBER.lastIndex = 0;
    for (let match = LONG_NUMBER.exec(text); match; match = LONG_NUMBER.exec(text)) {
      const [, literal = ''] = match;
      if (fitsNumber(literal)) continue;
      const start = LONG_NUMBER.lastIndex - literal.length;
      while (nextQuote >= 0 && nextQuote < start) {
        stringEnd = findStringEnd(text, nextQuote);
        nextQuote = text.indexOf('"', stringEnd);
      }
      if (start < stringEnd) continue;
      this.#prefix ??= createPrefix();
      masked += `${text.slice(copiedIndex, start)}"${this.#prefix}${literal}"`;
      copiedIndex = start + literal.length;
    }
    return masked + text.slice(copiedIndex);
  }

  /** Turns the strings that `mask` made back into numbers. It changes `value` in place. */
  unmask<Value>(value: Value): Value {
    const prefix = this.#prefix;
    if (prefix === undefined) return value;
    const root = [value];
    const pending: object[] = [root];
    const visit = (parent: object, key: string | number, child: unknown): void => {
      if (typeof child === 'string' && child.startsWith(prefix))
        Reflect.set(parent, key, rawJSON(child.slice(prefix.length)));
      else if (isContainer(child)) pending.push(child);
    };
    for (let parent = pending.pop(); parent; parent = pending.pop()) {
      if (Array.isArray(parent))
        for (let index = 0; index < parent.length; index++) visit(parent, index, parent[index]);
      else for (const key of Object.keys(parent)) visit(parent, key, Reflect.get(parent, key));
    }
    return root[0] as Value;
  }
}

/** `JSON.parse`, except that a number which it would round becomes an `ExactNumber`. */
export function parseJson(text: string): unknown {
  const numbers = new NumberMask();
  try {
    return numbers.unmask(JSON.parse(numbers.mask(text)));
  } catch (error) {
    // This throws the syntax error with its position in `text`, which masking shifts.
    JSON.parse(text);
    throw error;
  }
}

/** A deep copy of a JSON value. */
export const cloneJson = <Value>(value: Value): Value => parseJson(JSON.stringify(value)) as Value;
