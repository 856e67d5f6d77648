import * as fc from 'fast-check';
import { compileExpression } from '../../core/expressions/cel.ts';
import { render } from '../../core/expressions/template.ts';
import { matchPattern } from '../../core/patterns.ts';
import { judge, matches } from '../../core/policy/judge.ts';

const SEED = { seed: 20_270_108, numRuns: 2000 };
const COST_LIMIT = 'more than the limit of 5,000,000 operations';
const scope = {
  many: Array.from({ length: 700 }, (_, index) => index),
  large: 'x'.repeat(7_000_000),
  backtracking: `${'a'.repeat(5000)}!`,
  random: (await fc.sample(fc.constantFrom('a', 'b'), { seed: 1, numRuns: 20_000 })).join(''),
};
const QUADRATIC = 'many.all(a, many.all(b, b >= 0))';

it.each([
  ['nested loops', '${{ many.all(a, many.all(b, many.all(c, c >= 0))) }}', COST_LIMIT],
  [
    'loops whose error an operator would absorb',
    '${{ many.all(a, many.all(b, many.all(c, c >= 0))) || true }}',
    COST_LIMIT,
  ],
  ['a scan of a large text for each item', '${{ many.all(a, size(large) > 0) }}', COST_LIMIT],
  ['a text that doubles', `\${{ ${'cel.bind(large, large + large, '.repeat(10)}large${')'.repeat(10)} }}`, COST_LIMIT],
  ['a join with a large separator', '${{ many.map(a, "").join(large) }}', COST_LIMIT],
  ['a pattern with many states', '${{ many.all(a, !random.matches("[ab]*a[ab]{900}[cd]")) }}', COST_LIMIT],
  ['a list that repeats a large value', '${{ many.map(i, large) }}', 'larger than the limit'],
  ['a text that repeats a large value', '${{ large }}'.repeat(100), 'larger than the limit'],
  ['an expression of too many nodes', `\${{ [${'[1, 2, 3], '.repeat(900)}] }}`, /exceeded/i],
])('refuses %s', (_, template, message) => {
  expect(() => render(template, scope)).toThrow(message);
});

it('gives all the expressions of one value a single budget', () => {
  expect(render([`\${{ ${QUADRATIC} }}`], scope)).toEqual([true]);
  expect(() => render(Array(100).fill(`\${{ ${QUADRATIC} }}`), scope)).toThrow(COST_LIMIT);
});

it('denies when the conditions of one policy decision exhaust their budget', () => {
  const rule = { match: 'pay', deny: true, when: '!args.many.all(a, args.many.all(b, b >= 0))' };
  const getGate = (ruleCount: number) =>
    judge(
      { tools: Array(ruleCount).fill(rule), approval_policy: { auto_approve: [] } },
      { tool: { name: 'pay' }, args: scope },
    ).gate;
  expect([getGate(1), getGate(100)]).toEqual(['ask', 'deny']);
});

describe('patterns', () => {
  it.each(['backtracking.matches("^(a+)+$")', 'backtracking.matches // comment\n("^(a+)+$")'])(
    'evaluates %j without backtracking',
    (source) => {
      expect(compileExpression(source).evaluate(scope)).toBe(false);
    },
  );

  it.each([
    ['(a)\\\\1', 'backreference'],
    ['a(?=b)', 'lookahead'],
    ['^(?=a)a|b', 'lookahead'],
    ['^(?=a)?b', 'lookahead'],
    ['a'.repeat(10_001), 'limit of 10000 characters'],
  ])('refuses an unsupported pattern when the expression is compiled (%#)', (pattern, message) => {
    expect(() => compileExpression(`text.matches("${pattern}")`)).toThrow(message);
  });

  it('agrees with RegExp, also on leading lookaheads and on lookbehinds', async () => {
    const atom = fc.constantFrom(
      'a',
      'b+',
      '.*',
      '\\d',
      '\\s?',
      '[a(|]',
      '\\(',
      '(a|1)',
      '(?:ab)*',
      '\\b',
      '$',
      '(?<!a)',
    );
    const sequence = fc.array(atom, { maxLength: 4 }).map((atoms) => atoms.join(''));
    const lookahead = fc
      .tuple(fc.constantFrom('=', '!'), sequence, sequence)
      .map(([kind, a, b]) => `(?${kind}${a}|${b}1)`);
    const pattern = fc.oneof(
      sequence,
      fc.tuple(fc.array(lookahead, { maxLength: 2 }), sequence).map(([prefix, rest]) => `^${prefix.join('')}${rest}`),
    );
    const text = fc.string({ unit: fc.constantFrom(...'aab1 (|\u00a0'), maxLength: 6 });
    const property = fc.property(
      pattern,
      text,
      (source, input) => matchPattern(source, input) === new RegExp(source).test(input),
    );
    await fc.assert(property, SEED);
  });

  it('matches globs as their RegExp does, without backtracking', async () => {
    const text = (units: string) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
    const property = fc.property(text('aAb.**'), text('aBb.'), (glob, name) => {
      return matches(glob, name) === new RegExp(`^${glob.split('*').map(RegExp.escape).join('.*')}$`, 'i').test(name);
    });
    await fc.assert(property, SEED);
    expect(matches(`${'*a'.repeat(30)}*b`, 'a'.repeat(200))).toBe(false);
  });
});
