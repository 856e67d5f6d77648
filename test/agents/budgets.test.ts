import * as fc from 'fast-check';
import { NOTHING, priced, roomFor, sum } from '../../core/budgets/rules.ts';
import { parseConfig } from '../../core/config/parse.ts';
import { eventually } from '../support/wait.ts';
import { call, desk, PRICE, say } from './desk.ts';

const LIST = call(['file_list', {}]);
const costly = (turn: object, completion_tokens = 1000) => ({
  ...turn,
  usage: { prompt_tokens: 100, completion_tokens },
});
const LOOPING = { tools: ['file.list'], max_turns: 100 };

describe('a run’s and a step’s caps', () => {
  const s = desk(() => ({
    budgets: { run: { max_cost: 1 } },
    approval_policy: { auto_approve: [{ risk: 'normal', tool: 'http.put', max_cost: 0.01 }] },
  }));

  it('ask for a raise before a call that could pass them, and show on later approvals', async () => {
    const script = s.script([costly(LIST), costly(LIST), say('Done.')]);
    const run = await s.server.run({
      budget: { max_tokens: 3000 },
      steps: [script.step(LOOPING), s.post('pay', '/pay')],
    });
    const raise = await s.server.gate(run);
    expect(raise).toMatchObject({
      source: 'budget',
      tool: 'budget.raise_run',
      choices: ['raise', 'stop'],
      spend: { tokens: 2200 },
    });
    expect(script.requests.map(({ max_tokens }) => max_tokens < 3000)).toEqual([true, true]);
    await expect(s.approve(raise, { choice: 'raise', value: { max_tokns: 1 } })).rejects.toThrow(
      'Did you mean "max_tokens"',
    );
    await s.approve(raise, { choice: 'raise', value: { max_tokens: 9000 } });

    await s.stepReaches(run, 'pay', 'waiting');
    const gate = await s.server.gate(run);
    expect(gate.spend.caps).toEqual([{ scope: 'run', tokens: 2310, cost: 0.03105, max_tokens: 9000, max_cost: 1 }]);
    expect((await s.server.cli(['pending', gate.id])).stdout).toContain(
      'this run: 0.0311 of 1.00 and 2,310 of 9,000 tokens',
    );
  });

  it('end the run when nobody raises them, or at once if they are set to fail', async () => {
    const script = s.script([costly(LIST)]);
    const asking = await s.server.run({ steps: [script.step({ ...LOOPING, budget: { max_tokens: 10 } })] });
    await s.approve(await s.server.gate(asking), { choice: 'stop' });
    expect(await s.server.ended(asking)).toMatchObject({ status: 'rejected', spend: NOTHING });

    const failed = await s.finish({
      steps: [script.step({ ...LOOPING, budget: { max_cost: 0.04, on_limit: 'fail' } })],
    });
    expect(failed.error.message).toContain('The budget is used up');
    expect(failed.spend.cost).toBeGreaterThan(0.02);
  });

  it('ask for room, and do not blame the model, when they are what cut a reply short', async () => {
    const script = s.script([say('The first ha', { finishReason: 'length' }), say('The whole.')]);
    const run = await s.server.run({ steps: [script.step({ tools: [], budget: { max_tokens: 2000 } })] });
    await s.approve(await s.server.gate(run), { choice: 'raise' });
    expect((await s.server.ended(run)).steps[0].result).toEqual({ text: 'The whole.' });
    expect(script.requests[1]).toMatchObject({ max_tokens: 4096, messages: script.requests[0].messages });
  });

  it.each([
    [10, 'succeeded'],
    [1000, 'waiting'],
  ])('feed auto_approve.max_cost: after %d tokens the run is %s', async (tokens, status) => {
    const steps = [s.script([costly(say('Hi'), tokens)]).step(), { ...s.post('put', '/put'), tool: 'http.put' }];
    const run = await s.server.run({ steps });
    await eventually(async () => (await s.server.admin.runs.get(run)).status === status);
    expect((await s.server.admin.approvals.pending({ run_id: run })).items).toHaveLength(Number(status === 'waiting'));
  });
});

describe('the day’s cap', () => {
  const s = desk(() => ({ budgets: { day: { max_tokens: 20_000 } } }));

  it('holds for three looping runs together, although each call uses all that it may, and one raise frees them all', async () => {
    let [used, mayEnd] = [0, false];
    const greedy = ({ max_tokens }) => ((used += 100 + max_tokens), mayEnd ? say('Done.') : costly(LIST, max_tokens));
    const script = s.script([greedy], { latency: 30 });
    const runs = await Promise.all([1, 2, 3].map(() => s.server.run({ steps: [script.step(LOOPING)] })));
    const [raise] = await Promise.all(runs.map((run) => s.server.gate(run)));
    expect(used).toBeGreaterThan(15_000);
    expect(used).toBeLessThanOrEqual(20_000);
    expect(raise).toMatchObject({
      args: { max_tokens: 40_000 },
      spend: { caps: [{ scope: 'day', max_tokens: 20_000 }] },
    });
    expect(raise.reason).toMatch(/today: [\d,]+ of 20,000 tokens/);

    mayEnd = true;
    await s.approve(raise, { choice: 'raise' });
    for (const run of runs) expect((await s.server.ended(run)).status).toBe('succeeded');
  });

  it('charges a call that a crash interrupted, and frees what was held for it', async () => {
    const script = s.script([() => s.server.kill().then(() => say('Lost.')), say('Again.')]);
    const run = await s.server.run({ steps: [script.step({ tools: [] })] });
    await s.server.process.ended;
    await s.server.boot();
    const { steps, spend } = await s.server.ended(run);
    expect([steps[0].result, spend.tokens > 4096]).toEqual([{ text: 'Again.' }, true]);
  });
});

describe('a model that chooses sentences to quote', () => {
  const s = desk(() => ({ knowledge: { model: 'default' }, budgets: { day: { max_tokens: 6400 } } }));

  it('is charged to the day, and is not asked at its cap', async () => {
    const { kb } = s.server.admin;
    const script = s.script([costly(say('[1]'))]);
    await kb.collections.save('handbook', {});
    await kb.documents.save('handbook', 'hours', { text: 'The office opens at nine.' });
    const replies = [];
    while (replies.length < 3)
      replies.push((await kb.ask({ question: `When does the office open? ${script.prompt}` })).text);
    expect(replies.map((text) => text.includes('opens at nine'))).toEqual([true, true, false]);
    expect(script.requests).toHaveLength(2);
  });
});

it('refuses a config that caps cost while a model has no price', () => {
  const models = 'models: { local: { provider: openai-compatible, model: m, base_url: "http://127.0.0.1:1" } }\n';
  expect(() => parseConfig(`${models}budgets: { day: { max_tokens: 5 } }`, {})).not.toThrow();
  for (const cap of [
    'budgets: { day: { max_cost: 5 } }',
    'approval_policy: { auto_approve: [{ risk: low, tool: a, max_cost: 1 }] }',
  ])
    expect(() => parseConfig(models + cap, {})).toThrow('"local" has no price');
});

it('never grants room whose worst case, with all that is held, passes a cap', async () => {
  const tokens = fc.nat(50_000);
  const spend = fc.tuple(tokens, tokens).map(([input, output]) => priced(input, output, PRICE));
  const balance = fc.record({
    spent: spend,
    reserved: spend,
    max_tokens: fc.integer({ min: 1, max: 400_000 }),
    cents: fc.integer({ min: 1, max: 400 }),
  });
  let granted = 0;
  await fc.assert(
    fc.property(fc.array(balance, { minLength: 1, maxLength: 3 }), tokens, (drawn, input_tokens) => {
      const balances = drawn.map(({ spent, cents, ...rest }) => ({
        ...spent,
        ...rest,
        max_cost: cents / 100,
        scope: 'run' as const,
        key: '',
      }));
      const room = roomFor(balances, { input_tokens, output_tokens: { least: 256, most: 60_000 }, price: PRICE });
      if (!('output_tokens' in room)) return;
      granted++;
      for (const one of balances) {
        const worst = sum(one, one.reserved, priced(input_tokens, room.output_tokens, PRICE));
        expect([worst.tokens <= one.max_tokens, worst.cost <= one.max_cost]).toEqual([true, true]);
      }
    }),
    { seed: 7, numRuns: 1000 },
  );
  expect(granted).toBeGreaterThan(20);
});
