import { stage, statuses } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

const on = stage(() => ({ members: { ops: { role: 'operator' }, bot: { role: 'agent', may_run: ['allowed'] } } }));
const { get, post, finish, approve, sent } = on;

describe('starting', () => {
  it('keeps a run on the version that it started with', async () => {
    const version = (n: number) => ({ name: 'versioned', steps: [post('a', '/v')], output: n });
    const id = await on.server.run(version(1));
    const gate = await on.server.gate(id);
    expect((await on.server.admin.automations.save('versioned', version(2))).version).toBe(2);
    await approve(gate);
    expect(await on.server.ended(id)).toMatchObject({ version: 1, output: 1 });
    await expect((await on.server.as('ops')).runs.start('versioned', { version: 1 })).rejects.toMatchObject({
      status: 409,
    });
  });

  it('starts one run for one idempotency key, however many requests race', async () => {
    await on.server.admin.automations.save('once', { name: 'once', steps: [get('a', '/once')] });
    const start = () => on.server.admin.runs.start('once', {}, { idempotency_key: 'key' });
    const ids = new Set((await Promise.all(Array.from({ length: 8 }, start))).map(({ id }) => id));
    expect(ids.size).toBe(1);
    const { id } = await on.server.ended([...ids][0]);
    expect(await start()).toMatchObject({ id, status: 'succeeded' });
    expect(on.world.calls('/once')).toHaveLength(1);
  });

  it('lets an agent start only what its may_run lists, and see only its own runs', async () => {
    const bot = await on.server.as('bot');
    const steps = [get('a', '/a')];
    const own = await on.server.run({ name: 'allowed', steps }, {}, bot);
    await expect(on.server.run({ steps }, {}, bot)).rejects.toMatchObject({ status: 403 });
    await expect(bot.runs.get(await on.server.run({ steps }))).rejects.toMatchObject({ status: 404 });
    expect((await bot.runs.list()).items.map(({ id }) => id)).toEqual([own]);
  });
});

describe('pausing', () => {
  it('holds an approved write back until the run is resumed', async () => {
    const release = on.hold('/witness');
    const id = await on.server.run({ steps: [post('a', '/paused'), get('witness', '/witness', { needs: [] })] });
    const gate = await on.server.gate(id);
    await on.server.admin.runs.pause(id);
    await approve(gate);
    // Once the read has been taken in, the run has moved since the approval.
    release();
    await on.stepReaches(id, 'witness', 'succeeded');
    expect((await on.server.admin.approvals.get(gate.id)).claimed_at).toBeNull();
    expect((await on.server.admin.runs.get(id)).status).toBe('paused');

    await on.server.admin.runs.resume(id);
    expect((await on.server.ended(id)).status).toBe('succeeded');
    expect(sent('/paused')).toHaveLength(1);
  });

  it('is waiting again when resumed at an open gate', async () => {
    const id = await on.server.run({ steps: [post('a', '/never')] });
    await on.server.gate(id);
    await on.server.admin.runs.pause(id);
    await on.server.admin.runs.resume(id);
    await eventually(async () => (await on.server.admin.runs.get(id)).status === 'waiting');
  });
});

describe('cancelling', () => {
  it('withdraws the gate, with a receipt, and refuses a late approval', async () => {
    const id = await on.server.run({ steps: [post('a', '/never')], on_failure: [get('b', '/never')] });
    const gate = await on.server.gate(id);
    expect((await on.server.admin.runs.cancel(id)).status).toBe('cancelled');
    await expect(approve(gate)).rejects.toMatchObject({ status: 409, problem: { current_status: 'cancelled' } });
    await on.stepReaches(id, 'a', 'cancelled');
    expect(await on.receipts(id)).toMatchObject([{ decision: 'cancel', actor: 'admin' }]);
    expect(sent('/never')).toEqual([]);
  });

  it('gives up a read, but lets a claimed write finish', async () => {
    on.hold('/read');
    const release = on.hold('/claimed');
    const steps = [post('write', '/claimed'), get('read', '/read', { needs: [] }), get('after', '/never')];
    const id = await on.server.run({ steps });
    await approve(await on.server.gate(id));
    await eventually(() => sent('/claimed').length);
    await on.server.admin.runs.cancel(id);
    await on.stepReaches(id, 'read', 'cancelled');
    release();
    expect((await on.stepReaches(id, 'write', 'succeeded')).result).toMatchObject({ json: { held: true } });
    expect(await on.server.admin.runs.get(id)).toMatchObject({ status: 'cancelled', steps: [{}, {}, { attempts: 0 }] });
  });

  it('still asks about a claimed write that ends in doubt, without offering to run it again', async () => {
    let answer: any;
    on.world.on('/doubt', (_, response) => void (answer = response));
    const id = await on.server.run({ steps: [post('a', '/doubt')] });
    await approve(await on.server.gate(id));
    await eventually(() => answer);
    await on.server.admin.runs.cancel(id);
    answer.writeHead(500).end();
    const question = await on.server.gate(id);
    expect(question).toMatchObject({ source: 'uncertain_write', choices: ['mark_done', 'fail'] });
    await approve(question, { choice: 'mark_done' });
    await on.stepReaches(id, 'a', 'succeeded');
  });

  it('cannot change a run that has ended', async () => {
    const { id } = await finish({ steps: [get('a', '/a')] });
    for (const action of ['cancel', 'pause', 'resume', 'retry'])
      await expect(on.server.admin.runs[action](id)).rejects.toMatchObject({ status: 409 });
  });
});

describe('retrying', () => {
  it('takes up from the failed step, without repeating what was done', async () => {
    on.answer('/second', 400);
    const steps = [post('first', '/first'), get('second', '/second')];
    const id = await on.server.run({ steps, on_failure: [get('tell', '/tell')], output: '${{ steps.first.status }}' });
    await approve(await on.server.gate(id));
    expect((await on.server.ended(id)).status).toBe('failed');
    await on.server.admin.runs.retry(id);
    const run = await on.server.ended(id);
    expect(run).toMatchObject({ status: 'succeeded', error: null, output: 200 });
    expect(statuses(run)).toEqual({ first: 'succeeded', second: 'succeeded' });
    expect([sent('/first').length, on.world.calls('/tell').length]).toEqual([1, 1]);
  });

  it('asks afresh before it sends a refused write again', async () => {
    on.answer('/refused', 422);
    const id = await on.server.run({ steps: [post('a', '/refused')] });
    const first = await on.server.gate(id);
    await approve(first);
    await on.server.ended(id);
    await on.server.admin.runs.retry(id);
    const second = await on.server.gate(id);
    expect(second.id).not.toBe(first.id);
    expect(sent('/refused')).toHaveLength(1);
    await approve(second);
    expect((await on.server.ended(id)).status).toBe('succeeded');
  });
});
