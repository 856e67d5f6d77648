import { stage, statuses } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

const on = stage();
const { get, post, finish, approve, reject, sent } = on;

describe('inputs and output', () => {
  const inputs = { name: { type: 'string' }, count: { type: 'integer', default: 2 } };

  it('fills in defaults and keeps the types of values', async () => {
    const output = { next: '${{ input.count + 1 }}', text: 'for ${{ input.name }}', ok: '${{ steps.a.json.ok }}' };
    expect(await finish({ inputs, steps: [get('a', '/a')], output }, { name: 'x' })).toMatchObject({
      input: { name: 'x', count: 2 },
      output: { next: 3, text: 'for x', ok: true },
    });
  });

  it('refuses a missing, a mistyped and an unknown input together', async () => {
    const error = await on.server.run({ inputs, steps: [get('a', '/a')] }, { count: 'two', extra: 1 }).catch((e) => e);
    expect(error.status).toBe(422);
    expect(error.problem.problems).toHaveLength(3);
  });

  it('fails the run when its output cannot be evaluated', async () => {
    expect(await finish({ steps: [get('a', '/a')], output: '${{ steps.a.json.absent }}' })).toMatchObject({
      status: 'failed',
      error: { step: null, message: expect.stringMatching(/^output: .*absent/) },
    });
  });

  it('carries awkward text and keys from an answer through a gate, unchanged and unevaluated', async () => {
    const awkward = { constructor: 'x', text: '\0 \ud83d 🙂 ${{ 1 + 1 }}' };
    on.world.on('/awkward', () => awkward);
    const approval = { title: '${{ steps.a.json.text }}' };
    const steps = [get('a', '/awkward'), post('b', '/echo', '${{ steps.a.json }}', { approval })];
    const id = await on.server.run({ steps, output: '${{ steps.a.json.text }}' });
    await approve(await on.server.gate(id));
    expect((await on.server.ended(id)).output).toBe(awkward.text);
    expect(on.world.calls('/echo')[0].text).toBe(JSON.stringify(awkward));
  });

  it('fails a step whose arguments would be far too large to build', async () => {
    on.world.on('/large', () => 'x'.repeat(7_000_000));
    const many = Array(100).fill('${{ steps.a.json }}');
    const loose = { on_error: 'continue' };
    const run = await finish({
      steps: [get('a', '/large'), post('text', '/never', many.join(''), loose), post('list', '/never', many, loose)],
    });
    expect(run.steps.slice(1).map(({ error }) => error)).toEqual(Array(2).fill(expect.stringContaining('limit')));
  });
});

describe('order', () => {
  it('opens the gates of parallel branches together, and joins them', async () => {
    const steps = [
      post('left', '/branch', 'left', { needs: [] }),
      post('right', '/branch', 'right', { needs: [] }),
      get('join', '/join', { needs: ['left', 'right'] }),
    ];
    const id = await on.server.run({ steps });
    const gates = await on.server.gates(id, 2);
    await approve(gates.find(({ step_id }) => step_id === 'right'));
    await on.stepReaches(id, 'right', 'succeeded');
    expect(on.world.calls('/join')).toEqual([]);
    await approve(gates.find(({ step_id }) => step_id === 'left'));
    expect((await on.server.ended(id)).status).toBe('succeeded');
    expect(sent('/branch')).toEqual(['right', 'left']);
    expect(on.world.calls('/join')).toHaveLength(1);
  });

  it('withdraws the other gates when one branch is rejected', async () => {
    const id = await on.server.run({ steps: ['a', 'b'].map((step) => post(step, '/never', {}, { needs: [] })) });
    const [first, second] = await on.server.gates(id, 2);
    await reject(first, 'not today');
    expect(await on.server.ended(id)).toMatchObject({
      status: 'rejected',
      error: { step: first.step_id, message: 'The approval was rejected by admin: not today' },
    });
    expect((await on.server.admin.approvals.get(second.id)).status).toBe('cancelled');
    expect(sent('/never')).toEqual([]);
  });

  it('skips a step whose condition is false, and fails one whose condition is not true or false', async () => {
    const run = await finish({
      steps: [
        post('a', '/never', {}, { if: '1 > 2' }),
        get('b', '/b', { if: "${{ outcomes.a == 'skipped' && steps.a == null }}" }),
        get('c', '/never', { if: 'steps.b.status' }),
      ],
    });
    expect(statuses(run)).toEqual({ a: 'skipped', b: 'succeeded', c: 'failed' });
  });

  it('makes a slow call once, while another branch goes through its gate', async () => {
    const release = on.hold('/slow');
    const steps = [get('slow', '/slow', { timeout: '5m' }), post('quick', '/quick', {}, { needs: [] })];
    const id = await on.server.run({ steps, output: '${{ steps.slow.json }}' });
    await approve(await on.server.gate(id));
    await on.stepReaches(id, 'quick', 'succeeded');
    release();
    expect((await on.server.ended(id)).output).toEqual({ held: true });
    expect(on.world.calls('/slow')).toHaveLength(1);
  });
});

describe('retries', () => {
  const retry = { attempts: 3, delay: '10ms' };

  it('polls until the check holds', async () => {
    on.world.on('/job', () => ({ done: on.world.calls('/job').length === 3 }));
    const run = await finish({ steps: [get('job', '/job', { check: 'result.json.done', retry })] });
    expect(run.steps).toMatchObject([{ status: 'succeeded', attempts: 3 }]);
    expect(run.steps[0].error).toBeUndefined();
  });

  it('gives up on a check that never holds', async () => {
    const run = await finish({ steps: [get('job', '/stuck', { check: '!steps.job.json.ok', retry })] });
    expect(run.error.message).toContain('The check is false');
    expect(on.world.calls('/stuck')).toHaveLength(3);
  });

  it('repeats a read after a 503 by default, but not after a 404', async () => {
    on.answer('/flaky', 503);
    on.answer('/missing', 404);
    expect((await finish({ steps: [get('a', '/flaky'), get('b', '/missing')] })).steps).toMatchObject([
      { status: 'succeeded', attempts: 2 },
      { status: 'failed', attempts: 1 },
    ]);
  });

  it('times out each try of a read', async () => {
    on.hold('/silent');
    const run = await finish({ steps: [get('a', '/silent', { timeout: '300ms', retry: { ...retry, attempts: 2 } })] });
    expect(run.steps).toMatchObject([{ status: 'failed', attempts: 2, error: 'It timed out after 300ms.' }]);
  });

  it('never sends a write again because its check is false', async () => {
    const id = await on.server.run({ steps: [post('a', '/checked', {}, { check: false, retry })] });
    await approve(await on.server.gate(id));
    expect((await on.server.ended(id)).status).toBe('failed');
    expect(sent('/checked')).toHaveLength(1);
  });
});

describe('setbacks', () => {
  it('goes on past an error, a rejection and an expiry when told to', async () => {
    on.answer('/broken', 400);
    const id = await on.server.run({
      steps: [
        get('a', '/broken', { on_error: 'continue' }),
        post('b', '/never', {}, { on_reject: 'continue' }),
        post('c', '/never', {}, { on_expire: 'continue', approval: { expires_after: '100ms' } }),
      ],
      output: '${{ outcomes }}',
    });
    await reject(await on.server.gate(id));
    expect((await on.server.ended(id)).output).toEqual({ a: 'failed', b: 'rejected', c: 'expired' });
  });

  it('does not let on_error excuse a rejection, nor run on_failure for one', async () => {
    const steps = [post('a', '/never', {}, { on_error: 'continue' })];
    const id = await on.server.run({ steps, on_failure: [get('tell', '/untold')] });
    await reject(await on.server.gate(id));
    expect((await on.server.ended(id)).status).toBe('rejected');
    expect(on.world.calls('/untold')).toEqual([]);
  });

  it('gates the on_failure steps, shows them the error, and still ends as failed', async () => {
    on.answer('/gone', 410);
    const id = await on.server.run({
      steps: [get('a', '/gone'), get('b', '/never')],
      on_failure: [post('tell', '/tell', { error: '${{ error }}', b: '${{ steps.b }}' })],
    });
    await approve(await on.server.gate(id));
    const run = await on.server.ended(id);
    expect([run.status, statuses(run)]).toEqual(['failed', { a: 'failed', b: 'pending', tell: 'succeeded' }]);
    expect(sent('/tell')).toEqual([{ error: { step: 'a', message: expect.stringContaining('410') }, b: null }]);
  });

  it('lets a write that is under way finish when another branch fails', async () => {
    const release = on.hold('/under-way');
    on.world.on('/late-failure', async (_, response) => {
      await eventually(() => sent('/under-way').length);
      response.writeHead(400).end();
    });
    const id = await on.server.run({ steps: [post('a', '/under-way'), get('b', '/late-failure', { needs: [] })] });
    await approve(await on.server.gate(id));
    await on.stepReaches(id, 'b', 'failed');
    release();
    expect(statuses(await on.server.ended(id))).toEqual({ a: 'succeeded', b: 'failed' });
  });
});
