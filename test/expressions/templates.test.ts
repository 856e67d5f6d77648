import * as fc from 'fast-check';
import { render } from '../../core/expressions/template.ts';
import { renderArguments, writtenOrigin } from '../../core/expressions/url.ts';

const SEED = { seed: 20_270_102, numRuns: 1000 };
const input = { n: 3, text: 'a b', list: [1, 2], none: null, trap: '${{ 1 + 1 }}', car: { constructor: 'Lotus' } };

it.each([
  ['${{ input.n }}', 3],
  ['${{ input.n + 1 }}', 4],
  ['${{ input.n / 2 }}', 1.5],
  ['${{ input.n % 2 == 1 }}', true],
  ['${{ input.n in [1, 3] }}', true],
  ['${{ input.list[0] }}', 1],
  ['${{ input.list[input.n - 2] }}', 2],
  ['${{ input.list.map(x, x * 2) }}', [2, 4]],
  ['${{ input.none }}', null],
  ['${{ input.?absent.orValue(0) }}', 0],
  ['${{ round(2.0 / 3, 2) }}', 0.67],
  ['${{ {"a": {"b": "}}"}} }}', { a: { b: '}}' } }],
  ['${{ input.n }} of ${{ input.list }}', '3 of [1,2]'],
  ['${{ input.trap }}', '${{ 1 + 1 }}'],
  ['see ${{ input.trap }}', 'see ${{ 1 + 1 }}'],
  ['${{ input.car }}', { constructor: 'Lotus' }],
  ['${{ input.car.constructor }}', 'Lotus'],
  ['${{ [input.car].map(c, size(c)) }}', [1]],
])('renders %s as %j', (template, value) => {
  expect(render(template, { input })).toEqual(value);
});

it.each([
  ['${{ input.absent }}', 'absent'],
  ['${{ input.toString }}', 'toString'],
  ['${{ input.n', 'no closing'],
  ['is ${{ input.none }}', 'is null'],
  ['${{ input.n / 0 }}', 'division by zero'],
  ['${{ input.?n }}', 'orValue'],
])('refuses %s', (template, message) => {
  expect(() => render(template, { input })).toThrow(message);
});

describe('URLs', () => {
  const url = (value: string) =>
    renderArguments({ url: 'https://api.test/a/${{ value }}/b?q=${{ value }}' }, { value });

  it('keeps any value inside its own segment and parameter', async () => {
    const piece = fc.constantFrom('.', '/', '\\', '?', '#', '&', '@', '%2e', '%', ' ', '\t', '\0', 'é', 'x');
    const property = fc.property(fc.string({ unit: piece }), (value) => {
      fc.pre(!['', '.', '..'].includes(value));
      const { host, pathname, searchParams } = new URL(url(value).url as string);
      expect([host, pathname.split('/').map(decodeURIComponent), [...searchParams]]).toEqual([
        'api.test',
        ['', 'a', value, 'b'],
        [['q', value]],
      ]);
    });
    await fc.assert(property, SEED);
  });

  it.each(['', '.', '..'])('refuses the segment "%s"', (value) => {
    expect(() => url(value)).toThrow('changes where it leads');
  });

  it.each(['https://${{ a }}/x', 'https://api.test${{ a }}', 'https://api.test:${{ a }}/', '${{ a }}/x'])(
    'refuses an expression in the host of %s',
    (template) => {
      expect(() => writtenOrigin(template)).toThrow('cannot be part of the host');
    },
  );
});

it('says that a step’s result has no wrapper around it', () => {
  const scope = { steps: { order: { total: 5 } } };
  expect(() => render('${{ steps.order.outputs.total }}', scope)).toThrow('leave out .outputs');
  expect(() => render('${{ steps.order.sum }}', scope)).toThrow(/No such key: sum\.$/);
});
