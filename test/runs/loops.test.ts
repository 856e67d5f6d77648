import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

const on = stage();
const { get, post, finish, approve, reject, sent } = on;
const range = (length: number) => Array.from({ length }, (_, i) => i);
const itemsOf = async (id: string) => (await on.server.admin.runs.items(id, 'each')).items;

it('lists results in the order of the items, whichever ends first', async () => {
  on.world.on('/order/a', () => eventually(() => on.world.calls('/order/c').length).then(() => 'a'));
  for (const name of 'bc') on.world.on(`/order/${name}`, () => name);
  const steps = [get('each', '/order/${{ item }}', { for_each: ['a', 'b', 'c'] })];
  expect((await finish({ steps, output: '${{ steps.each.map(r, r.json) }}' })).output).toEqual(['a', 'b', 'c']);
});

it('keeps to its concurrency, also across stretches', async () => {
  const release = on.hold('/limited');
  const id = await on.server.run({ steps: [get('each', '/limited', { for_each: range(7), concurrency: 3 })] });
  // Running items are stored only once their stretch has started all that it may.
  await eventually(async () => (await itemsOf(id)).length > 0 && on.world.calls('/limited').length >= 3);
  await on.server.admin.runs.pause(id);
  await on.server.admin.runs.resume(id);
  expect(await itemsOf(id)).toHaveLength(3);
  release();
  expect((await on.server.ended(id)).steps[0].items).toEqual({ total: 7, ended: 7 });
  expect(on.world.calls('/limited')).toHaveLength(7);
});

it('calls once for each of more items than it holds in memory, and pages them', async () => {
  const run = await finish({ steps: [get('each', '/many?i=${{ index }}', { for_each: range(600) })] });
  expect(new Set(on.world.calls('/many').map(({ url }) => url)).size).toBe(600);
  expect(on.world.calls('/many')).toHaveLength(600);
  const first = await on.server.admin.runs.items(run.id, 'each', { limit: 500 });
  const rest = await on.server.admin.runs.items(run.id, 'each', { limit: 500, cursor: first.next_cursor });
  expect([...first.items, ...rest.items].map(({ index }) => index)).toEqual(range(600));
  expect(rest.next_cursor).toBeNull();
});

it('gives an empty list for an empty list, and null for items that `if` leaves out', async () => {
  const steps = [post('none', '/never', {}, { for_each: [] }), get('some', '/a', { for_each: [1, 2], if: 'item > 1' })];
  const run = await finish({ steps, output: ['${{ steps.none }}', '${{ steps.some }}'] });
  expect(run.output).toMatchObject([[], [null, { status: 200 }]]);
});

it.each([
  ['is not a list', { a: 1 }, 'not a list'],
  ['is too long', range(10_001), 'the limit is 10000'],
])('fails when what it is given %s', async (_, list, message) => {
  on.world.on('/list', () => list);
  const run = await finish({ steps: [get('list', '/list'), get('each', '/never', { for_each: 'steps.list.json' })] });
  expect(run.error).toMatchObject({ step: 'each', message: expect.stringContaining(message) });
});

it('asks about each item, and sends only the approved ones', async () => {
  const steps = [post('each', '/mail', '${{ item }}', { for_each: ['a', 'b', 'c'], on_reject: 'continue' })];
  const id = await on.server.run({ steps, output: '${{ steps.each.map(r, r != null) }}' });
  const gates = await on.server.gates(id, 3);
  expect(gates.map(({ item, args }) => `${item} ${args.json}`)).toEqual(['0 a', '1 b', '2 c']);
  await Promise.all([approve(gates[0]), reject(gates[1]), approve(gates[2])]);
  expect((await on.server.ended(id)).output).toEqual([true, false, true]);
  expect(sent('/mail').sort()).toEqual(['a', 'c']);
});

it('carries on past a failed item with on_error: continue', async () => {
  on.answer('/loose/1', 400);
  const steps = [get('each', '/loose/${{ item }}', { for_each: range(3), on_error: 'continue' })];
  const run = await finish({ steps, output: '${{ outcomes.each }}' });
  expect(run).toMatchObject({ status: 'succeeded', output: 'failed' });
  expect((await itemsOf(run.id)).map(({ status }) => status)).toEqual(['succeeded', 'failed', 'succeeded']);
});

it('stops at a failed item, and a retry takes up from that item', async () => {
  on.answer('/strict/1', 400);
  const steps = [get('each', '/strict/${{ item }}', { for_each: range(4), concurrency: 1 })];
  const { id, error } = await finish({ steps, output: '${{ steps.each.map(r, r.status) }}' });
  expect(error.message).toMatch(/^Item 1: .*400/);
  await on.server.admin.runs.retry(id);
  expect(await on.server.ended(id)).toMatchObject({
    output: [200, 200, 200, 200],
    steps: [{ items: { total: 4, ended: 4 } }],
  });
  expect(range(4).map((i) => on.world.calls(`/strict/${i}`).length)).toEqual([1, 2, 1, 1]);
});

it('asks again on a retry only about the items that were not written', async () => {
  const id = await on.server.run({ steps: [post('each', '/pay', '${{ item }}', { for_each: range(3) })] });
  const gates = await on.server.gates(id, 3);
  await approve(gates[0]);
  await eventually(() => sent('/pay').length);
  await reject(gates[1]);
  expect((await on.server.ended(id)).status).toBe('rejected');

  await on.server.admin.runs.retry(id);
  const again = await on.server.gates(id, 2);
  expect(again.map(({ item }) => item)).toEqual([1, 2]);
  await Promise.all(again.map((gate) => approve(gate)));
  expect((await on.server.ended(id)).status).toBe('succeeded');
  expect(sent('/pay').sort()).toEqual([0, 1, 2]);
});

it('runs a loop afresh when rework reaches back to it', async () => {
  on.world.on('/draft', ({ url }) => url);
  const steps = [
    get('each', '/draft?${{ item }}=${{ feedback }}', { for_each: "feedback == '' ? ['a', 'b'] : ['c']" }),
    post('send', '/never', '${{ steps.each.map(r, r.json) }}', { approval: { rework: 'each' } }),
  ];
  const id = await on.server.run({ steps });
  await on.server.admin.approvals.decide((await on.server.gate(id)).id, { decision: 'rework', reason: 'less' });
  expect((await on.server.gate(id)).args.json).toEqual(['/draft?c=less']);
});
