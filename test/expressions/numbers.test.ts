import * as fc from 'fast-check';
import { asText, render } from '../../core/expressions/template.ts';
import { parseJson } from '../../core/json.ts';
import { decimalLiteral } from '../support/numbers.ts';

const SEED = { seed: 20_270_108, numRuns: 3000 };
const SCOPE = parseJson(`{
  "id": 8123456789012345671, "next": 8123456789012345672, "large": 88888888888888.88, "fine": 1.000000000000000001,
  "huge": 1e999, "price": 19.99, "names": {"8123456789012345671": "Ann"}, "ids": [1, 8123456789012345671]
}`) as any;

const evaluate = (source: string, scope = SCOPE) => asText(render(`\${{ ${source} }}`, scope));

it.each([
  ['int(19.99 * 100)', '1999'],
  ['int(price * 100)', '1999'],
  ['100.10 - 100', '0.1'],
  ['0.1 + 0.2 == 0.3', 'true'],
  ['1.1 * 1.1', '1.21'],
  ['0.3 % 0.1', '0'],
  ['0.3 / 0.1', '3'],
  ['7 / 2', '3'],
  ['2.0 / 3', '0.6666666666666666'],
  ['100.0 / 3 * 3', '100'],
  ['1.0 / 3 * 3 - 1', '0'],
  ['-(2.0 / 3) * 3', '-2'],
  ['-(1e-95 / 3) < 0', 'true'],
  ['10.0 / 3 * 3 % 5', '0'],
  ['10 % (10.0 / 3 * 3)', '0'],
  ['large / 3', '29629629629629.62666666666666666667'],
  ['round(1.005, 2)', '1.01'],
  ['round(-2.5, 0)', '-3'],
  ['round(large / 3, 2)', '29629629629629.63'],
  ['round(fine, 18)', '1.000000000000000001'],
  ['0.00000001', '0.00000001'],
  ['string(0.1 * 0.000001)', '0.0000001'],
  ['id', '8123456789012345671'],
  ['id + 1 == next', 'true'],
  ['id == next', 'false'],
  ['id < next', 'true'],
  ['id == 8123456789012345671', 'true'],
  ['next in ids', 'false'],
  ['[id] == [8123456789012345671]', 'true'],
  ['-id', '-8123456789012345671'],
  ['id % 10', '1'],
  ['int(id) / 1000', '8123456789012345'],
  ['uint(id)', '8123456789012345671'],
  ['double(9007199254740993)', '9007199254740993'],
  ['double("88888888888888.88") == large', 'true'],
  ['string(id) + "!"', '8123456789012345671!'],
  ['names[id]', 'Ann'],
  ['type(id) == double', 'true'],
  ['large + 0.01', '88888888888888.89'],
  ['fine > 1', 'true'],
  ['fine == 1.000000000000000001', 'true'],
  ['(1.000000000000000001) - 1', '0.000000000000000001'],
  ['huge > id', 'true'],
  ['{"id": id}', '{"id":8123456789012345671}'],
  ['b\'{"id": 8123456789012345671}\'.json().id', '8123456789012345671'],
  ['has(id.rawJSON)', 'false'],
  ['timestamp("2028-02-29T00:00:00Z")', '2028-02-29T00:00:00.000Z'],
  ['timestamp("2027-03-01T01:00:00+05:30")', '2027-02-28T19:30:00.000Z'],
  ['timestamp("2027-03-04 01:02:03.123+02")', '2027-03-03T23:02:03.123Z'],
  ['timestamp("2027-03-04 01:02:03 -0800")', '2027-03-04T09:02:03.000Z'],
  ['timestamp("2027-03-04 01:02:03 UTC")', '2027-03-04T01:02:03.000Z'],
  ['timestamp("Fri, 08 Jan 2027 13:00:00 GMT")', '2027-01-08T13:00:00.000Z'],
])('evaluates %s to %s', (source, expected) => {
  expect(evaluate(source)).toBe(expected);
});

it.each([
  ['price / 0', 'division by zero'],
  ['price % 0', 'modulo by zero'],
  ['price / 0 > 100', 'division by zero'],
  ['double("NaN") > 100', 'requires a decimal number'],
  ['double("Infinity")', 'requires a decimal number'],
  ['int("")', 'empty string'],
  ['int(id * 10)', 'integer overflow'],
  ['9223372036854775807 + 1', 'integer overflow'],
  ['huge * huge', 'limit of 1000 digits'],
  ['id == "8123456789012345671"', 'Remove the quotes'],
  ['id in ["8123456789012345671"]', 'Remove the quotes'],
  ['"id " + id', 'no such overload: string + double'],
  ['size(id)', 'size(double)'],
  ['id.rawJSON', 'No such key'],
  ['timestamp("2027-02-30T00:00:00Z")', '2027-02-30 does not exist'],
  ['timestamp("2027-02-29T00:00:00+01:00")', 'does not exist'],
  ['timestamp("2027-04-31 00:00:00Z")', 'does not exist'],
  ['timestamp("Tue, 30 Feb 2027 13:00:00 GMT")', 'does not exist'],
  ['timestamp("invoice number 12 of 2027")', 'ISO 8601'],
])('refuses %s', (source, message) => {
  expect(() => evaluate(source)).toThrow(message);
});

/** The oracle: fixed-point arithmetic on BigInt, which shares no code with the interpreter. */
const PLACES = 60;
const ONE = 10n ** BigInt(PLACES);
function toFixedPoint(literal: string) {
  const [whole, fraction = ''] = literal.split('.');
  return BigInt(whole + fraction.padEnd(PLACES, '0'));
}
const abs = (value: bigint) => (value < 0n ? -value : value);

describe.each([2, 8, 20])('with operands of up to %i digits on each side of the point', (maxDigits) => {
  const operands = [decimalLiteral(maxDigits), decimalLiteral(maxDigits)] as const;
  const bind = (a: string, b: string) => (source: string) => evaluate(source, parseJson(`{"a":${a},"b":${b}}`));

  it('adds, subtracts, multiplies, compares and truncates exactly', async () => {
    const property = fc.property(...operands, (a, b) => {
      const [run, x, y] = [bind(a, b), toFixedPoint(a), toFixedPoint(b)];
      expect(['a + b', 'a - b', 'a * b'].map((source) => toFixedPoint(run(source)))).toEqual([
        x + y,
        x - y,
        (x * y) / ONE,
      ]);
      expect(run('[a < b, a == b, a >= b]')).toBe(JSON.stringify([x < y, x === y, x >= y]));
      if (y !== 0n) expect(toFixedPoint(run('a % b'))).toBe(x % y);
      if (abs(x / ONE) < 2n ** 63n) expect(run('int(a)')).toBe(String(x / ONE));
    });
    await fc.assert(property, SEED);
  });

  it('divides exactly if the quotient terminates, and otherwise to at least 15 digits', async () => {
    const property = fc.property(...operands, (a, b) => {
      fc.pre(b !== '0');
      const run = bind(a, b);
      expect(run('a * b / b')).toBe(a);
      const expected = (toFixedPoint(a) * ONE) / toFixedPoint(b);
      const [whole, fraction = ''] = run('a / b').split('.');
      const error = abs(toFixedPoint(`${whole}.${fraction.slice(0, PLACES)}`) - expected);
      expect(error <= abs(expected) / 10n ** 15n + 1n).toBe(true);
    });
    await fc.assert(property, { ...SEED, numRuns: 1000 });
  });

  it('rounds half away from zero', async () => {
    const property = fc.property(operands[0], fc.nat(maxDigits), (a, places) => {
      const [x, step] = [toFixedPoint(a), 10n ** BigInt(PLACES - places)];
      const expected = ((abs(x) + step / 2n) / step) * step * (x < 0n ? -1n : 1n);
      expect(toFixedPoint(bind(a, '0')(`round(a, ${places})`))).toBe(expected);
    });
    await fc.assert(property, SEED);
  });
});
