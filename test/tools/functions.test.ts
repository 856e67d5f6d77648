import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stage } from '../support/stage.ts';

const MODULE = `
import { defineTool, ToolRefusal, z } from '${pathToFileURL(resolve('dist/sdk/typescript/index.js'))}';
const read = (run, input = z.object({})) => defineTool({ effect: 'read', input, run });
export const quote = read(({ n }) => ({ n, at: new Date(0) }), z.object({ n: z.number().default(2) }));
export const nothing = read(() => {});
export const stuck = read(() => new Promise(() => {}));
export const picky = read(() => 1, z.object({ link: z.string().refine((text) => new URL(text)) }));
export const refund = defineTool({
  input: z.object({ amount: z.number() }),
  run({ amount }, { idempotency_key, run_id, step_id }) {
    if (amount < 0) throw new ToolRefusal('The amount is negative.');
    if (amount === 0) throw new Error('The line went dead.');
    return { idempotency_key, run_id, step_id };
  },
});`;

const on = stage(() => ({ functions: { shop: { module: './tools.mjs' } } }), {
  prepare: (server) => server.write('tools.mjs', MODULE),
});
const only = (name: string, args = {}, more = {}) => ({
  steps: [{ id: 'a', tool: `shop.${name}`, args, ...more }],
  output: '${{ steps.a }}',
});

async function refund(amount: number) {
  const id = await on.server.run(only('refund', { amount }));
  const gate = await on.server.gate(id);
  await on.approve(gate);
  return { id, gate };
}

it('passes a read, applies its defaults and keeps its result as JSON', async () => {
  expect((await on.finish(only('quote'))).output).toEqual({ n: 2, at: '1970-01-01T00:00:00.000Z' });
  expect(await on.finish(only('nothing'))).toMatchObject({ status: 'succeeded', output: null });
});

it('gates a function that does not say what it is, and gives it an idempotency key', async () => {
  const { id } = await refund(5);
  expect((await on.server.ended(id)).output).toEqual({
    idempotency_key: expect.stringMatching(/^key_/),
    run_id: id,
    step_id: 'a',
  });
});

it('checks arguments before anyone is asked', async () => {
  await expect(on.server.run(only('refund', { amount: 'five' }))).rejects.toMatchObject({ status: 422 });
  expect((await on.finish(only('refund', { amount: "${{ 'five' }}" }))).error.message).toContain('args.amount');
});

it('fails on a ToolRefusal, and asks a person after any other error', async () => {
  expect((await on.server.ended((await refund(-1)).id)).error.message).toBe('The amount is negative.');
  expect(await on.server.gate((await refund(0)).id)).toMatchObject({
    source: 'uncertain_write',
    reason: expect.stringContaining('The line went dead.'),
  });
});

it('times out a function that ignores its signal', async () => {
  const run = await on.finish(only('stuck', {}, { timeout: '100ms', retry: { attempts: 1 } }));
  expect(run.error.message).toBe('It timed out after 100ms.');
});

it('saves an expression that the schema throws on, and fails the step if it throws on the value', async () => {
  expect((await on.finish(only('picky', { link: "${{ 'no link' }}" }))).error.message).toContain('Invalid URL');
});
