import * as fc from 'fast-check';
import { parse, stringify } from 'yaml';
import { parseYaml } from '../../core/documents/yaml.ts';

it('expands aliases and merge keys as the library does', async () => {
  const property = fc.property(
    fc.array(fc.dictionary(fc.constantFrom('a', 'b'), fc.nat()), { minLength: 1 }),
    fc.array(fc.nat()),
    (maps, indexes) => {
      const repeated = indexes.map((index) => maps[index % maps.length]);
      const text = `${stringify({ maps, repeated, again: repeated })}base: &x { a: 1, b: &x [2] }\nlast: *x\nm: &m { a: *x }\nmerged: { <<: [*m, { c: 3 }], d: 4 }\n`;
      expect(parseYaml(text).data).toEqual(parse(text, { merge: true, maxAliasCount: -1 }));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

it.each([
  ['an alias of its own ancestor', 'a: &a [*a]', 'is inside the value that it names'],
  [
    'exponential aliases',
    `a0: &a0 [x]\n${Array.from({ length: 40 }, (_, index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}]\n`).join('')}`,
    'limit of 200000 values',
  ],
  ['a long text with many aliases', `a: &a ${'x'.repeat(100_000)}\nb: [${'*a,'.repeat(10_000)}]`, 'limit of 8 MB'],
])('refuses %s', (_, text, message) => {
  expect(parseYaml(text).problems[0].message).toContain(message);
});
