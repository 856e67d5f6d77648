import type { FuncKeywordDefinition } from 'ajv';
import type { DataValidationCxt } from 'ajv/dist/types/index.js';
import { compareNumbers, toDecimal } from '../decimal.ts';
import { splitNumber } from '../exact-json.ts';
import { canonical, formatNumber, isContainer, isExactNumber, isNumber } from '../json.ts';
import type { Json, JsonNumber } from '../json.ts';

/**
 * A value as Ajv can read it. Ajv would take an exact number for an object, so it sees a placeholder of the same
 * `type`, and the keywords below look up the original.
 */
export class SchemaInstance {
  readonly data: unknown;
  nodeCount = 0;
  readonly #originals = new Map<unknown, Json>();

  constructor(private readonly root: Json) {
    this.data = this.#replaceExactNumbers(root);
  }

  #replaceExactNumbers(value: unknown): unknown {
    this.nodeCount++;
    if (isExactNumber(value)) {
      const { digits, exponent } = splitNumber(value.rawJSON);
      return exponent >= digits.length ? 2 ** 53 : 0.5;
    }
    if (!isContainer(value)) return value;
    let copy: object | undefined;
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      const child: unknown = Reflect.get(value, key);
      const replaced = this.#replaceExactNumbers(child);
      if (replaced !== child) Reflect.set((copy ??= Array.isArray(value) ? [...value] : { ...value }), key, replaced);
    }
    if (copy) this.#originals.set(copy, value);
    return copy ?? value;
  }

  getOriginal(data: Json, context?: DataValidationCxt): Json {
    if (typeof data !== 'number') return this.#originals.get(data) ?? data;
    if (context?.parentData === undefined) return this.root;
    const parent = this.#originals.get(context.parentData);
    return isContainer(parent) ? (Reflect.get(parent, context.parentDataProperty) as Json) : data;
  }
}

function defineKeyword<Value extends Json>(
  definition: Omit<FuncKeywordDefinition, 'compile'> & { keyword: string },
  describe: (schema: never) => string,
  createTest: (schema: never) => (value: Value) => boolean,
): FuncKeywordDefinition & { keyword: string } {
  return {
    ...definition,
    errors: false,
    error: { message: ({ schema }) => describe(schema as never) },
    compile(schema: unknown) {
      const test = createTest(schema as never);
      return function (this: SchemaInstance, data: Json, context?: DataValidationCxt) {
        return test(this.getOriginal(data, context) as Value);
      };
    },
  };
}

function defineNumberKeyword(
  keyword: string,
  relation: string,
  test: (value: JsonNumber, operand: JsonNumber) => boolean,
) {
  const describe = (operand: unknown): string => {
    if (!isNumber(operand)) throw new Error(`${keyword} value must be a number`);
    return `must be ${relation} ${formatNumber(operand)}`;
  };
  return defineKeyword(
    { keyword, type: 'number' },
    describe,
    (operand: JsonNumber) => (value: JsonNumber) => test(value, operand),
  );
}

function isMultiple(value: JsonNumber, divisor: JsonNumber): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(divisor)) return Number(value) % Number(divisor) === 0;
  return toDecimal(value).mod(toDecimal(divisor)).isZero();
}

function createMembershipTest(allowed: Json[]): (value: Json) => boolean {
  const texts = new Set(allowed.map(canonical));
  return (value) => texts.has(canonical(value));
}

/** Replacements for each Ajv keyword that reads a number's value. They compare decimals, and take linear time. */
export const EXACT_KEYWORDS = [
  defineNumberKeyword('maximum', '<=', (value, limit) => compareNumbers(value, limit) <= 0),
  defineNumberKeyword('minimum', '>=', (value, limit) => compareNumbers(value, limit) >= 0),
  defineNumberKeyword('exclusiveMaximum', '<', (value, limit) => compareNumbers(value, limit) < 0),
  defineNumberKeyword('exclusiveMinimum', '>', (value, limit) => compareNumbers(value, limit) > 0),
  defineNumberKeyword('multipleOf', 'a multiple of', isMultiple),
  defineKeyword(
    { keyword: 'const', before: 'not' },
    () => 'must be equal to constant',
    (constant: Json) => createMembershipTest([constant]),
  ),
  defineKeyword(
    { keyword: 'enum', schemaType: 'array', before: 'not' },
    () => 'must be one of the allowed values',
    createMembershipTest,
  ),
  defineKeyword(
    { keyword: 'uniqueItems', type: 'array', schemaType: 'boolean' },
    () => 'must NOT have duplicate items',
    (isRequired: boolean) => (items: Json[]) => !isRequired || new Set(items.map(canonical)).size === items.length,
  ),
];
