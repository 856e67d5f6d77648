import { Environment } from '@marcbachmann/cel-js';
import * as fc from 'fast-check';
import { render } from '../../core/expressions/template.ts';

const SCOPE = {
  text: 'Hello, wörld',
  names: ['b', 'a', 'c'],
  rows: [{ id: 1, tags: ['x'] }, { id: 2 }, { id: 3, tags: [] }],
  order: { id: 'A-1', total: 2.5, note: null, customer: { name: 'Ann' } },
  yes: true,
};
const library = new Environment({
  unlistedVariablesAreDyn: true,
  homogeneousAggregateLiterals: false,
  enableOptionalTypes: true,
});

function getOutcome(evaluate: () => unknown) {
  try {
    return JSON.stringify(evaluate(), (_key, value) => (typeof value === 'bigint' ? Number(value) : value));
  } catch {
    return 'error';
  }
}

/** Apart from numbers and patterns, the interpreter must agree with the CEL library's own evaluator. */
function expectSameAsLibrary(source: string) {
  const expected = getOutcome(() => library.evaluate(source, SCOPE));
  expect([source, getOutcome(() => render(`\${{ ${source} }}`, SCOPE))]).toEqual([source, expected]);
}

it.each([
  'size(text) + size(names) + size(order) + names.size()',
  'text.split(", ").map(word, word.upperAscii()).join("-")',
  '[text.indexOf("o"), text.lastIndexOf("l"), text.substring(1, 3), " a ".trim(), text.contains("w")]',
  '[bytes(text).base64(), bytes(text).hex(), string(bytes(text) + b"!"), bytes(text) == b"a", b"ab".at(1)]',
  '[bool("true"), int("12"), string(3u * 4u), string(true), dyn(1), type(text) == string, type(null) == null_type]',
  '[type(names) == list, type(order) == map, type(1) == int, type(timestamp(0)) == google.protobuf.Timestamp]',
  'timestamp("2027-01-08T10:00:00Z") + duration("1h30m")',
  '(timestamp("2027-01-08T10:00:00Z") - timestamp(0)).getHours()',
  '[timestamp(0) < timestamp(1), timestamp(5) == timestamp(5), duration("60s") == duration("1m")]',
  'timestamp("2027-01-08T23:00:00Z").getDate("Asia/Tokyo")',
  'rows.map(row, has(row.tags), size(row.tags))',
  'rows.exists(row, size(row.tags) == 0)',
  'rows.all(row, size(row.tags) == 1)',
  'rows.all(row, size(row.tags) < 5)',
  'rows.exists_one(row, row.id == 2)',
  'rows.map(x, names.map(x, x + "!") + [string(x.id)])',
  'order.filter(key, key != "id")',
  'cel.bind(a, names.map(n, n + n), cel.bind(b, a[0], [a, b, names.filter(n, n + n == b)]))',
  '[order.?customer.name.orValue("-"), order.?absent.name.orValue("-"), order.note.?a.orValue("-")]',
  '[names[?5].orValue("-"), order[?"id"].value(), order.?a.or(order.?id).value(), order.?note.hasValue()]',
  '[optional.of(1).value(), optional.none().hasValue(), has(order.?absent.name), has(order.note)]',
  'has(order.absent.name)',
  'optional.none().value()',
  '{1: "a", true: "b"}',
  '{"a": 1}["b"]',
  'names[3]',
  'names[-1]',
  'names[0.5]',
  'absent',
])('evaluates %s as the CEL library does', expectSameAsLibrary);

it('agrees with the CEL library on random conditions', async () => {
  const value = fc.constantFrom(
    ...'text names rows[0] rows[1].id order order.total order.note order.absent order.id yes'.split(' '),
    ...['"a"', '"id"', '2', '2.5', 'null', '["b", "a", "c"]', 'names[1]'].map((literal) => `dyn(${literal})`),
  );
  const relation = fc.tuple(value, fc.constantFrom('==', '!=', '<', '>='), value).map((parts) => parts.join(' '));
  const { condition } = fc.letrec<{ condition: string }>((tie) => ({
    condition: fc.oneof(
      { maxDepth: 3 },
      relation,
      fc.tuple(value, fc.constantFrom('names', 'order')).map(([item, container]) => `${item} in ${container}`),
      tie('condition').map((inner) => `!(${inner})`),
      fc.tuple(tie('condition'), fc.constantFrom('&&', '||'), tie('condition')).map((parts) => `(${parts.join(' ')})`),
      fc.tuple(tie('condition'), tie('condition'), tie('condition')).map(([a, b, c]) => `(${a} ? ${b} : ${c})`),
      fc
        .tuple(fc.constantFrom('all', 'exists'), tie('condition'))
        .map(([name, inner]) => `names.${name}(text, ${inner})`),
    ),
  }));
  await fc.assert(fc.property(condition, expectSameAsLibrary), { seed: 20_270_108, numRuns: 3000 });
});

it('keeps a key named constructor in a map literal', () => {
  expect(render('${{ {"constructor": 1} }}', {})).toEqual({ constructor: 1 });
});
