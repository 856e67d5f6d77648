import { stage } from '../support/stage.ts';

const scene = stage();
const inputs = { many: { type: 'array' } };
const input = { many: Array.from({ length: 700 }, (_, index) => index) };
/** About half of one budget. */
const SLOW = 'input.many.all(a, input.many.all(b, b >= 0))';

it('fails a run whose output has 100 slow expressions', async () => {
  const steps = [{ ...scene.get('skipped', '/unused'), if: false }];
  const run = await scene.finish({ inputs, steps, output: Array(100).fill(`\${{ ${SLOW} }}`) }, input);
  expect(run).toMatchObject({ status: 'failed', error: { message: expect.stringContaining('5,000,000 operations') } });
});

it('gives the condition, arguments and card of a step one budget', async () => {
  const slow = `\${{ ${SLOW} }}`;
  const step = scene.post('pay', '/unused', slow, { if: SLOW, approval: { title: slow } });
  const run = await scene.finish({ inputs, steps: [step] }, input);
  expect(run).toMatchObject({ status: 'failed', error: { message: expect.stringContaining('5,000,000 operations') } });
});

it('gives each item of a loop a budget of its own', async () => {
  const step = { ...scene.get('skipped', '/unused'), for_each: [1, 2, 3, 4, 5], if: `item > 0 && !${SLOW}` };
  expect((await scene.finish({ inputs, steps: [step] }, input)).status).toBe('succeeded');
});
