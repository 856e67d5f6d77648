import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import * as fc from 'fast-check';
import { parseJson } from '../../core/json.ts';
import { startReads } from '../../services/calls/start-reads.ts';
import { parseJsonInSlices } from '../../store/sliced-json.ts';
import { yieldIfBusy } from '../../store/time-slice.ts';

it('resumes callers of yieldIfBusy in rotation when each uses up a slice', async () => {
  const order: string[] = [];
  const compute = async (name: string) => {
    for (let index = 0; index < 3; index++) {
      await yieldIfBusy();
      order.push(name);
      for (const endsAt = performance.now() + 21; performance.now() < endsAt;);
    }
  };
  await Promise.all(['a', 'b', 'c'].map(compute));
  expect(order.join('')).toBe('abcabcabc');
});

it('invokes the first 8 reads of each run at once, and then one batch of 8 per turn, with runs in rotation', async () => {
  const invoked: string[] = [];
  const createCalls = (name: string, length: number) =>
    Array.from({ length }, () => ({
      start: (turn?: Promise<void>) => void (turn ? turn.then(() => invoked.push(name)) : invoked.push(name)),
    }));
  startReads(createCalls('a', 24));
  startReads(createCalls('b', 24));
  startReads(createCalls('c', 1));
  const turns = [invoked.splice(0).join('')];
  for (let index = 0; index < 10; index++) turns.push(await yieldToEventLoop().then(() => invoked.splice(0).join('')));
  const [a, b] = ['a'.repeat(8), 'b'.repeat(8)];
  expect(turns.filter(Boolean)).toEqual([`${a}${b}c`, a, b, a, b]);
});

describe('parseJsonInSlices', () => {
  const describeResult = (parse: () => unknown) => Promise.try(parse).then(JSON.stringify, String);
  const expectSameResult = async (text: string, chunk_length: number) =>
    expect(await describeResult(() => parseJsonInSlices(text, chunk_length))).toBe(
      await describeResult(() => parseJson(text)),
    );

  it.each([
    '[8123456789012345671, {"a": [1.000000000000000001, "],\\"\\\\"]}]',
    '{"__proto__": {"a": [1, 2]}, "b": 1, "2": 2, "b": [3, 4]}',
    ...['[     ]', '[1, 2,]', '[, 1, 2]', '[1,, 2]', '[1], [2]', '{"a": 1]', '{"a" 1, 2}', '[1, 2] 3', '[1,\u00a0 2]'],
  ])('agrees with parseJson on %s', async (text) => {
    for (let chunk_length = 1; chunk_length < text.length; chunk_length++) await expectSameResult(text, chunk_length);
  });

  it('agrees with parseJson on generated text, with and without one changed character', async () => {
    const edit = fc.option(fc.tuple(fc.nat(), fc.constantFrom('', ...',:[]{}"\\ ')), { freq: 2 });
    const values = fc.array(fc.jsonValue(), { minLength: 1 });
    await fc.assert(
      fc.property(values, fc.nat(2), fc.integer({ min: 1, max: 80 }), edit, (value, indent, length, change) => {
        const text = JSON.stringify(value, null, indent);
        const edited = change
          ? text
              .split('')
              .with(change[0] % text.length, change[1])
              .join('')
          : text;
        return expectSameResult(edited, length);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  it('lets the event loop turn while it parses a large array', async () => {
    const text = JSON.stringify({ rows: Array.from({ length: 300_000 }, (_, id) => ({ id, tags: ['a'] })) });
    const parsed = parseJsonInSlices(text);
    expect(await Promise.race([parsed.then(() => 'parsed'), yieldToEventLoop('turned')])).toBe('turned');
    expect(JSON.stringify(await parsed) === text).toBe(true);
  });
});
