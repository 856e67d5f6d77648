import canonicalize from 'canonicalize';
import * as fc from 'fast-check';
import { stringify } from 'yaml';
import { z } from 'zod';
import { compileSchema } from '../../core/documents/json-schema.ts';
import { parseShape, shapeProblems } from '../../core/documents/shape.ts';
import { EXACT_NUMBERS } from '../../core/documents/yaml-numbers.ts';
import { parseYaml } from '../../core/documents/yaml.ts';
import { canonical, formatNumber, hashOf, JsonObject, measure, parseJson } from '../../core/json.ts';
import { keyOf } from '../../core/waits/keys.ts';
import { changeLastDigit, decimalLiteral, LONG_NUMBERS } from '../support/numbers.ts';

const SEED = { seed: 20_270_108, numRuns: 1000 };
const parse = (text: string) => parseJson(text) as any;

it.each([
  ['a record', JsonObject],
  ['a record of strings', z.record(z.string(), z.string())],
  ['an object with optional keys', z.object({ name: z.string().optional() })],
  ['a strict object', z.strictObject({ name: z.string() })],
  ['a union', z.union([z.string(), JsonObject])],
])('refuses a long number in place of %s, as it does a short one', (_, mapping) => {
  const schema = z.object({ value: mapping, other: JsonObject });
  const createData = (literal: string) => parse(`{"value":${literal},"other":{"id":8123456789012345671}}`);
  const expected = shapeProblems(schema, createData('5'));
  expect(expected).toMatchObject([{ path: ['value'] }]);
  expect(shapeProblems(schema, createData('8123456789012345671'))).toEqual(expected);
  expect(() => parseShape('The request', schema, createData('8123456789012345671'))).toThrow(expected[0].message);
});

it('checks the shape of deeply nested data without overflowing the stack', () => {
  const data = parse(`{"value":${'['.repeat(50_000)}8123456789012345671${']'.repeat(50_000)}}`);
  expect(shapeProblems(z.object({ value: z.string() }), data)).toMatchObject([{ path: ['value'] }]);
});

describe('the JSON reader', () => {
  it('keeps every number, and leaves strings that look like numbers alone', async () => {
    const lookalike = fc.string({ unit: fc.constantFrom('"', '\\', ',', ':', '[', ']', '}', ' ', LONG_NUMBERS[0]) });
    const item = fc.tuple(lookalike, decimalLiteral(25), fc.constantFrom('', ' ', '\r\n\t'));
    const property = fc.property(fc.array(item), (items) => {
      const members = items.map(
        ([text, number, space]) => `{"s":${JSON.stringify(text)},"n":${space}${number}${space}}`,
      );
      const stored = JSON.stringify(parse(`[${members.join()}]`));
      expect(parse(stored).map(({ s, n }: any) => [s, formatNumber(n)])).toEqual(items.map(([s, n]) => [s, n]));
    });
    await fc.assert(property, SEED);
  });

  it.each([...LONG_NUMBERS, '1e400', '-1.5E-400', '0.10000000000000001'])('writes %s back as it came', (literal) => {
    for (const text of [literal, `{"__proto__":${literal}}`]) expect(JSON.stringify(parse(text))).toBe(text);
  });

  it('gives a plain number where one is exact', () => {
    expect(parse('[9007199254740991, 0.30000000000000004, 1.50000000000000000000, 1E3, 6.02e23]')).toEqual([
      9007199254740991, 0.30000000000000004, 1.5, 1000, 6.02e23,
    ]);
  });

  it.each([
    '[08123456789012345671]',
    '[8123456789012345671.]',
    '[8123456789012345671,]',
    '{"a":1,8123456789012345671:1}',
  ])('refuses %s as JSON.parse does', (text) => {
    expect(() => parse(text)).toThrow(/JSON/);
  });

  it.each(['1e1000', '1e-1001', '1e99999999999999999999'])('refuses %s as past the digit limit', (literal) => {
    expect(() => measure('The result', parse(`[${literal}]`))).toThrow('limit of 1000 digits');
  });
});

describe('hashes', () => {
  it('follow RFC 8785 for every value that doubles hold, also after the store has read it back', async () => {
    const value = fc.oneof(
      fc.jsonValue({ stringUnit: 'grapheme' }),
      fc.double({ min: 2 ** 53, max: 1e22, noNaN: true }),
    );
    const property = fc.property(value, (json) => {
      expect([canonical(json), canonical(parse(JSON.stringify(json)))]).toEqual([
        canonicalize(json),
        canonicalize(json),
      ]);
    });
    await fc.assert(property, SEED);
  });

  it('depend on every digit of a number, and not on its notation', async () => {
    const property = fc.property(decimalLiteral(25), (literal) => {
      const padded = `${literal}${literal.includes('.') ? '' : '.'}000e0`;
      expect(hashOf(parse(padded))).toBe(hashOf(parse(literal)));
      expect(keyOf('key', parse(padded))).toBe(literal);
      expect(hashOf(parse(changeLastDigit(literal)))).not.toBe(hashOf(parse(literal)));
      expect(hashOf(parse(literal))).not.toBe(hashOf(literal));
      expect(hashOf(parse(literal))).not.toBe(hashOf({ rawJSON: literal }));
    });
    await fc.assert(property, SEED);
  });
});

describe('YAML', () => {
  it('reads and writes every digit', async () => {
    const property = fc.property(decimalLiteral(25), (literal) => {
      const { data, problems } = parseYaml(`a: &n ${literal}\nb: [*n]\nc: "${literal}"`);
      expect([problems, canonical(data)]).toEqual([
        [],
        canonical(parse(`{"a":${literal},"b":[${literal}],"c":"${literal}"}`)),
      ]);
      expect(canonical(parseYaml(stringify(data, EXACT_NUMBERS)).data)).toBe(canonical(data));
    });
    await fc.assert(property, { ...SEED, numRuns: 300 });
  });

  it.each([
    ['0xFFFFFFFFFFFFFFFF', '18446744073709551615'],
    ['.1000000000000000001', '0.1000000000000000001'],
    ['+1.000000000000000001', '1.000000000000000001'],
    ['8123456789012345671.', '8123456789012345671'],
    ['!!int 8123456789012345671', '8123456789012345671'],
    ['0e3', '0'],
  ])('reads %s as %s', (source, expected) => {
    expect(JSON.stringify(parseYaml(`[${source}]`).data)).toBe(`[${expected}]`);
  });
});

describe('JSON Schema', () => {
  it.each([
    ['{"multipleOf":0.01}', '19.99', '19.999'],
    ['{"multipleOf":0.01}', '88888888888888.88', '1.000000000000000001'],
    ['{"multipleOf":2}', '8123456789012345672', '8123456789012345671'],
    ['{"type":"integer"}', '8123456789012345671', '1.000000000000000001'],
    ['{"type":"number","maximum":1}', '0.9999999999999999999', '1.000000000000000001'],
    ['{"exclusiveMinimum":1}', '1.000000000000000001', '1'],
    ['{"minimum":8123456789012345671}', '8123456789012345671', '8123456789012345670'],
    ['{"exclusiveMaximum":8123456789012345671}', '8123456789012345670', '8123456789012345671'],
    ['{"enum":[8123456789012345671]}', '8123456789012345671.0', '8123456789012345672'],
    ['{"const":{"a":[8123456789012345671]}}', '{"a":[8123456789012345671]}', '{"a":[8123456789012345672]}'],
    ['{"uniqueItems":true}', '[8123456789012345671,8123456789012345672]', '[8123456789012345671,8123456789012345671]'],
    ['{"type":"object"}', '{}', '8123456789012345671'],
    ['{"type":"integer","format":"int32"}', '5', '8123456789012345671'],
    ['{"type":"string","maxLength":9223372036854775807}', '"a"', '8123456789012345671'],
    ['{"propertyNames":{"enum":["a"]}}', '{"a":8123456789012345671}', '{"b":8123456789012345671}'],
    ['{"pattern":"^\\\\p{Letter}\\\\p{Script=Greek}.$"}', '"éβ!"', '"éβ\\r"'],
    ['{"format":"date"}', '"2028-02-29"', '"2027-02-30"'],
    ['{"pattern":"^(a+)+$"}', '"aaa"', `"${'a'.repeat(60)}!"`],
    ['{"patternProperties":{"^(a+)+$":false}}', `{"${'a'.repeat(60)}!":1}`, '{"aaa":1}'],
    [JSON.stringify({ pattern: z.toJSONSchema(z.email()).pattern }), '"a.b@example.com"', '"a..b@example.com"'],
  ])('%s accepts %s and refuses %s', (schema, valid, invalid) => {
    for (const [wrapper, wrap] of [
      [schema, (text: string) => text],
      [`{"items":{"$ref":"#/$defs/a"},"$defs":{"a":${schema}}}`, (text: string) => `[${text}]`],
    ] as const) {
      const validate = compileSchema(parse(wrapper), true);
      expect([validate(parse(wrap(valid))), validate(parse(wrap(invalid))).length > 0]).toEqual([[], true]);
    }
  });

  it('names the limit with all its digits', () => {
    const validate = compileSchema(parse('{"properties":{"id":{"minimum":8123456789012345671}}}'), true);
    expect(validate({ id: 1 })).toEqual([{ path: ['id'], message: 'This must be >= 8123456789012345671.' }]);
  });

  it('refuses an author’s pattern that cannot run in linear time, and leaves a server’s to that server', () => {
    const schema = { type: 'string', pattern: '^(a+)+\\1$' };
    expect(() => compileSchema(schema, true)).toThrow('backreference');
    expect(compileSchema(schema, false)(`${'a'.repeat(60)}!`)).toEqual([]);
  });

  it('interrupts a check that is exponential in its references', () => {
    const definitions = Array.from({ length: 50 }, (_, index) => [
      index,
      { allOf: Array(2).fill({ $ref: `#/$defs/${index + 1}` }) },
    ]);
    const validate = compileSchema(
      { $ref: '#/$defs/0', $defs: { ...Object.fromEntries(definitions), 50: { type: 'number' } } },
      false,
    );
    expect(() => validate(1)).toThrow('limit of 200 ms');
  });
});
