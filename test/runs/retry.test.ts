import { stage, statuses } from '../support/stage.ts';

const fixture = stage(() => ({
  members: { ops: { role: 'operator' }, cfo: { role: 'approver' }, vic: { role: 'viewer' } },
  tools: [{ match: 'http.put', idempotent: true }],
}));
const { get, post, approve, sent, finish } = fixture;
const RELEASED = { skip_approval: true };

const retry = (id: string, request = {}) => fixture.server.admin.runs.retry(id, request);
const saveVersion = (automation: { name: string; [key: string]: unknown }) =>
  fixture.server.admin.automations.save(automation.name, automation);
const getKeys = (path: string) => fixture.world.calls(path).map(({ headers }) => headers['idempotency-key']);
const failAlways = (path: string) => fixture.world.on(path, (_, response) => void response.writeHead(404).end());

describe('a write that may have taken effect', () => {
  it.each([
    ['a step', '/step', {}],
    ['a loop item', '/item', { for_each: [1] }],
  ])('is not repeated by a retry of %s whose check was false', async (_, path, loop) => {
    const { id, status } = await finish({ steps: [post('pay', path, {}, { ...RELEASED, ...loop, check: 'false' })] });
    expect(status).toBe('failed');

    await retry(id);
    const question = await fixture.server.gate(id);
    expect(question).toMatchObject({
      source: 'uncertain_write',
      reason: expect.stringMatching(/Attempt 1, http.post at .* took effect: The check is false/),
      attempts: [{ number: 1, effect: 'applied', idempotency_key: getKeys(path)[0] }],
    });
    expect(sent(path)).toHaveLength(1);

    await approve(question, { choice: 'run_again' });
    await fixture.server.ended(id);
    expect(getKeys(path)).toEqual([getKeys(path)[0], getKeys(path)[0]]);
    await retry(id);
    expect((await fixture.server.gate(id)).attempts.map(({ number }) => number)).toEqual([1, 2]);
  });

  it('gives mark_done the result of its applied attempt', async () => {
    fixture.world.on('/reused', () => ({ reference: 7 }));
    const steps = [post('pay', '/reused', {}, { ...RELEASED, check: 'false' })];
    const { id } = await finish({ steps, output: '${{ steps.pay.json.reference }}' });
    await retry(id);
    await approve(await fixture.server.gate(id), { choice: 'mark_done' });
    expect(await fixture.server.ended(id)).toMatchObject({
      output: 7,
      steps: [{ write_attempts: [{ effect: 'applied' }] }],
    });
  });

  it.each([301, 302, 303, 500])('is asked about again after a %i, a failed step and a retry', async (status) => {
    const path = `/unknown-${status}`;
    fixture.answer(path, status, 400);
    const id = await fixture.server.run({ steps: [post('pay', path, {}, RELEASED)] });
    await approve(await fixture.server.gate(id), { choice: 'run_again' });
    expect((await fixture.server.ended(id)).status).toBe('failed');

    await retry(id);
    expect(await fixture.server.gate(id)).toMatchObject({
      source: 'uncertain_write',
      attempts: [{ effect: 'unknown' }, { effect: 'not_applied' }],
    });
    expect(sent(path)).toHaveLength(2);
  });

  it('has its question withdrawn when the retried run is cancelled', async () => {
    const { id } = await finish({ steps: [post('pay', '/cancelled', {}, { ...RELEASED, check: 'false' })] });
    await retry(id);
    const question = await fixture.server.gate(id);
    await fixture.server.admin.runs.cancel(id);
    await fixture.stepReaches(id, 'pay', 'cancelled');
    expect((await fixture.server.admin.approvals.get(question.id)).status).toBe('cancelled');
  });

  it('is repeated with its key if it is idempotent, but not with other arguments', async () => {
    const createVersion = (amount: number) => ({
      name: 'idempotent',
      steps: [post('pay', '/put', { amount }, { ...RELEASED, tool: 'http.put', check: 'false' })],
    });
    const { id } = await finish(createVersion(1));
    await retry(id);
    await fixture.server.ended(id);
    await saveVersion(createVersion(2));
    await retry(id, { version: 'latest' });
    const question = await fixture.server.gate(id);
    expect(question.reason).toContain('with other arguments');
    await approve(question, { choice: 'run_again' });
    await fixture.server.ended(id);
    const [first, second, third] = getKeys('/put');
    expect([second === first, third === first]).toEqual([true, false]);
  });
});

it.each([400, 307, 429])('sends a write again by its rule, with the same key, after a %i', async (status) => {
  const path = `/refused-${status}`;
  fixture.answer(path, status);
  const { id } = await finish({ steps: [post('pay', path, {}, RELEASED)] });
  await retry(id);
  expect((await fixture.server.ended(id)).status).toBe('succeeded');
  expect(getKeys(path)).toEqual([getKeys(path)[0], getKeys(path)[0]]);
});

describe('a replaced version', () => {
  it('releases no write by a rule, and asks on the terms of the latest version', async () => {
    fixture.answer('/replaced', 400);
    const { id } = await finish({ name: 'replaced', steps: [post('pay', '/replaced', {}, RELEASED)] });
    const stricter = { risk: 'high', approval: { approvers: ['cfo'] } };
    await saveVersion({ name: 'replaced', steps: [post('pay', '/replaced', {}, stricter)] });
    await (await fixture.server.as('ops')).runs.retry(id);
    expect(await fixture.server.gate(id)).toMatchObject({ source: 'step', risk: 'high', approvers: ['cfo'] });
    expect(sent('/replaced')).toHaveLength(1);
  });

  it('asks although the latest version no longer has the step', async () => {
    fixture.answer('/removed', 400);
    const { id } = await finish({ name: 'removed', steps: [post('pay', '/removed', {}, RELEASED)] });
    await saveVersion({ name: 'removed', steps: [get('look', '/look')] });
    await retry(id);
    expect((await fixture.server.gate(id)).reason).toContain('which version 2 has replaced');
  });
});

describe('version: latest', () => {
  beforeAll(() => failAlways('/mistyped'));

  it('keeps the payment, and runs the corrected read with a new input’s default', async () => {
    const pay = post('pay', '/paid-once', {}, RELEASED);
    const { id } = await finish({ name: 'corrected', steps: [pay, get('read', '/mistyped')] });
    await saveVersion({
      name: 'corrected',
      inputs: { note: { type: 'string', default: 'added' } },
      steps: [pay, get('read', '/corrected')],
      output: ['${{ steps.pay.status }}', '${{ input.note }}', '${{ run.version }}'],
    });
    expect((await fixture.server.cli(['retry', id, '--latest'])).stdout).toContain('on version 2');
    expect(await fixture.server.ended(id)).toMatchObject({ status: 'succeeded', output: [200, 'added', 2] });
    expect(sent('/paid-once')).toHaveLength(1);
  });

  it('holds the remaining steps until a step that was inserted above the kept ones has ended', async () => {
    fixture.answer('/ship', 400);
    const steps = [post('pay', '/pay-first', {}, RELEASED), post('ship', '/ship', {}, RELEASED)];
    const { id } = await finish({ name: 'guarded', steps });
    await saveVersion({ name: 'guarded', steps: [get('guard', '/guard', { check: 'false' }), ...steps] });
    await retry(id, { version: 'latest' });
    expect(await fixture.server.ended(id)).toMatchObject({ status: 'failed', error: { step: 'guard' } });
    expect(sent('/ship')).toHaveLength(1);

    await saveVersion({ name: 'guarded', steps: [get('guard', '/guard'), ...steps] });
    await retry(id, { version: 'latest' });
    expect((await fixture.server.ended(id)).status).toBe('succeeded');
    expect([sent('/pay-first').length, sent('/ship').length]).toEqual([1, 2]);
  });

  it('gives two identical items their own keys after a discarded attempt that had no effect', async () => {
    fixture.answer('/identical', 400);
    const { id } = await finish({ name: 'identical', steps: [post('pay', '/identical', {}, RELEASED)] });
    await saveVersion({ name: 'identical', steps: [post('pay', '/identical', {}, { ...RELEASED, for_each: [1, 2] })] });
    await retry(id, { version: 'latest' });
    await fixture.server.ended(id);
    expect(new Set(getKeys('/identical').slice(1)).size).toBe(2);
  });

  it('asks before a renamed step repeats its write', async () => {
    const { id } = await finish({
      name: 'renamed',
      steps: [post('pay', '/renamed', {}, RELEASED), get('r', '/mistyped')],
    });
    await saveVersion({ name: 'renamed', steps: [post('pay_vendor', '/renamed', {}, RELEASED)] });
    await retry(id, { version: 'latest' });
    const question = await fixture.server.gate(id);
    expect(question).toMatchObject({ source: 'uncertain_write', step_id: 'pay_vendor' });
    await approve(question, { choice: 'mark_done' });
    expect((await fixture.server.ended(id)).steps).toMatchObject([
      { id: 'pay_vendor', status: 'succeeded', result: { status: 200 } },
      { id: 'pay', status: 'succeeded', discarded: true },
    ]);
    expect(sent('/renamed')).toHaveLength(1);
  });

  it('asks before a step that was renamed and edited writes, and accepts that an input was dropped', async () => {
    const steps = [post('pay', '/edited', { memo: 'a' }, RELEASED), get('read', '/mistyped')];
    const { id } = await finish({ name: 'edited', inputs: { memo: { type: 'string', default: 'a' } }, steps });
    await saveVersion({ name: 'edited', steps: [post('pay_vendor', '/edited', { memo: 'b' }, RELEASED)] });
    await retry(id, { version: 'latest' });
    expect(await fixture.server.gate(id)).toMatchObject({
      source: 'uncertain_write',
      reason: expect.stringContaining('the step "pay" of an earlier version'),
    });
    expect(sent('/edited')).toHaveLength(1);
  });

  it('asks before a step whose tool has changed writes again', async () => {
    const { id } = await finish({
      name: 'retooled',
      steps: [post('pay', '/tool', {}, RELEASED), get('r', '/mistyped')],
    });
    await saveVersion({ name: 'retooled', steps: [post('pay', '/tool', {}, { ...RELEASED, tool: 'http.patch' })] });
    await retry(id, { version: 'latest' });
    expect(await fixture.server.gate(id)).toMatchObject({ tool: 'http.patch', attempts: [{ tool: 'http.post' }] });
  });

  it('changes nothing if the input does not fit that version', async () => {
    const { id } = await finish({ name: 'needs-input', steps: [get('read', '/mistyped')] });
    await saveVersion({ name: 'needs-input', inputs: { order: { type: 'string' } }, steps: [get('other', '/ok')] });
    await expect(retry(id, { version: 'latest' })).rejects.toMatchObject({ status: 422 });
    expect(await fixture.server.admin.runs.get(id)).toMatchObject({ version: 1, steps: [{ status: 'failed' }] });
  });

  it('keeps a private run private, and is refused to another operator', async () => {
    const search = { id: 'search', tool: 'memory.search', args: { query: 'salary' } };
    const { id } = await finish({ name: 'private', steps: [search, get('read', '/mistyped')] });
    await saveVersion({ name: 'private', steps: [get('read', '/ok')] });
    const ops = await fixture.server.as('ops');
    await expect(ops.runs.retry(id, { version: 'latest' })).rejects.toMatchObject({ status: 403 });
    await retry(id, { version: 'latest' });
    await fixture.server.ended(id);
    expect((await (await fixture.server.as('vic')).runs.get(id)).content_hidden).toBe(true);
  });
});

describe('from_step', () => {
  it('is required after a rollback, deploys again on a person’s decision, and keeps the rollback listed', async () => {
    fixture.answer('/health', 404);
    const { id } = await finish({
      steps: [get('build', '/build'), post('deploy', '/deploy', {}, RELEASED), get('health', '/health')],
      on_failure: [post('rollback', '/rollback', {}, RELEASED)],
    });
    await expect(retry(id)).rejects.toMatchObject({
      status: 409,
      problem: { detail: expect.stringContaining('rolled back'), rollback_step: 'rollback', from_step: 'deploy' },
    });
    await expect(retry(id, { from_step: 'deplo' })).rejects.toMatchObject({ status: 422 });

    expect((await fixture.server.cli(['retry', id, '--from-step', 'deploy'])).code).toBe(0);
    await approve(await fixture.server.gate(id), { choice: 'run_again' });
    const run = await fixture.server.ended(id);
    expect(statuses(run)).toEqual({
      build: 'succeeded',
      deploy: 'succeeded',
      health: 'succeeded',
      rollback: 'succeeded',
    });
    expect(run.steps.at(-1)).toMatchObject({ discarded: true, result: { status: 200 }, write_attempts: [{}] });
    expect(['/build', '/deploy', '/rollback'].map((path) => sent(path).length)).toEqual([1, 2, 1]);
  });

  it('is required again after a second rollback that a person marked as done', async () => {
    failAlways('/unhealthy');
    const { id } = await finish({
      steps: [post('deploy', '/deploy-twice', {}, RELEASED), get('health', '/unhealthy')],
      on_failure: [post('rollback', '/rollback-twice', {}, RELEASED)],
    });
    await retry(id, { from_step: 'deploy' });
    for (const step_id of ['deploy', 'rollback']) {
      const question = await fixture.server.gate(id);
      expect(question.step_id).toBe(step_id);
      await approve(question, { choice: 'mark_done' });
    }
    await fixture.server.ended(id);
    await expect(retry(id)).rejects.toMatchObject({ status: 409 });
  });

  it('is required after a rollback of a loop item that a person marked as done', async () => {
    fixture.answer('/hosts', 500, 400);
    const id = await fixture.server.run({
      steps: [post('deploy', '/hosts', { host: '${{ item }}' }, { ...RELEASED, for_each: [1, 2], concurrency: 1 })],
      on_failure: [post('rollback', '/rollback-hosts', {}, RELEASED)],
    });
    await approve(await fixture.server.gate(id), { choice: 'mark_done' });
    await fixture.server.ended(id);
    await expect(retry(id)).rejects.toMatchObject({ status: 409, problem: { from_step: 'deploy' } });
  });

  it('covers the parallel writes that are listed after it, if there was a rollback', async () => {
    fixture.answer('/regions', 404);
    const deploy = (id: string) => post(id, `/${id}`, {}, { ...RELEASED, needs: [] });
    const { id } = await finish({
      steps: [deploy('east'), deploy('west'), get('health', '/regions')],
      on_failure: [post('rollback', '/rollback-regions', {}, RELEASED)],
    });
    await retry(id, { from_step: 'east' });
    await fixture.stepReaches(id, 'east', 'waiting');
    expect(statuses(await fixture.server.admin.runs.get(id)).west).toBe('waiting');
  });

  it('tells the approver of a rollback, and of the failure to which an on_failure attempt belongs', async () => {
    const { id } = await finish({
      steps: [post('deploy', '/noted', {}, { ...RELEASED, check: 'false' })],
      on_failure: [post('rollback', '/rollback-noted', {}, RELEASED)],
    });
    await retry(id);
    const deploy = await fixture.server.gate(id);
    expect(deploy.reason).toContain('The on_failure step "rollback" made a write after that');
    await approve(deploy, { choice: 'run_again' });
    const rollback = await fixture.server.gate(id);
    expect(rollback).toMatchObject({ step_id: 'rollback', reason: expect.stringContaining('an earlier failure') });
  });

  it('gives a built-in write of on_failure a new key at each failure, and asks nobody', async () => {
    failAlways('/down');
    const note = { id: 'note', tool: 'memory.store', args: { text: 'The export failed' }, ...RELEASED };
    const { id } = await finish({ steps: [get('export', '/down')], on_failure: [note] });
    await retry(id);
    const [first, second] = (await fixture.server.ended(id)).steps[1].write_attempts;
    expect([first.effect, second.effect]).toEqual(['applied', 'applied']);
    expect(second.idempotency_key).not.toBe(first.idempotency_key);
  });

  it('is not required if no write had succeeded before on_failure wrote', async () => {
    fixture.answer('/first-write', 400);
    const steps = [post('pay', '/first-write', {}, RELEASED)];
    const { id } = await finish({ steps, on_failure: [post('alert', '/alert', {}, RELEASED)] });
    await retry(id);
    expect((await fixture.server.ended(id)).status).toBe('succeeded');
  });

  it('recognises a paid item that has moved to an index which was never sent', async () => {
    const lists = [['a'], ['b', 'a']];
    fixture.world.on('/invoices', () => lists.shift());
    fixture.answer('/report', 404);
    const pay = post('pay', '/moved', { invoice: '${{ item }}' }, { ...RELEASED, for_each: '${{ steps.list.json }}' });
    const { id } = await finish({ steps: [get('list', '/invoices'), pay, get('report', '/report')] });
    await retry(id, { from_step: 'list' });
    const [first, second] = (await fixture.server.gates(id, 2)).toSorted((left, right) => left.item - right.item);
    expect([first.reason, second.reason]).toEqual([
      expect.stringMatching(/^This exact call has no recorded effect/),
      expect.stringMatching(/^This write has been sent before/),
    ]);
    await approve(first, { choice: 'run_again' });
    await approve(second, { choice: 'mark_done' });
    expect((await fixture.server.ended(id)).status).toBe('succeeded');
    expect(sent('/moved')).toEqual([{ invoice: 'a' }, { invoice: 'b' }]);
  });

  it('reopens a run once when two people retry it at once', async () => {
    const { id } = await finish({ steps: [post('pay', '/raced', {}, { ...RELEASED, check: 'false' })] });
    const results = await Promise.allSettled([retry(id), retry(id, { from_step: 'pay' })]);
    expect(results.map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected']);
  });
});
