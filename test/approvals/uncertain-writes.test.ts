import { stage } from '../support/stage.ts';

const on = stage(() => ({
  members: { ada: { role: 'approver' } },
  tools: [{ match: 'http.put', idempotent: true }],
}));
const { post, approve, sent } = on;
const retry = { attempts: 3, delay: '10ms' };
const keys = (path: string) => on.world.calls(path).map(({ headers }) => headers['idempotency-key']);

async function write(path: string, more = {}) {
  const id = await on.server.run({ steps: [post('a', path, {}, { retry, ...more })], output: '${{ steps.a }}' });
  const gate = await on.server.gate(id);
  await approve(gate);
  return { id, gate };
}

it.each([
  ['a 5xx', '/500', (response) => response.writeHead(500).end()],
  ['a reset', '/reset', (response) => response.destroy()],
  ['a time-out', '/silence', () => undefined],
  ['a 302', '/302', (response) => response.writeHead(302, { location: '/result' }).end()],
  ['a redirect to its result', '/303', (response) => response.writeHead(303, { location: '/result' }).end()],
  ['an answer too large to keep', '/huge', (response) => response.end('x'.repeat(9_000_000))],
])('asks a person after %s, and sends nothing more', async (_, path, answer) => {
  on.world.on(path, (_, response) => void answer(response));
  const { id, gate } = await write(path, { timeout: '3s' });
  const question = await on.server.gate(id);
  expect(question).toMatchObject({
    source: 'uncertain_write',
    args_hash: gate.args_hash,
    choices: ['run_again', 'mark_done', 'fail'],
  });
  await expect(approve(question)).rejects.toMatchObject({ status: 422 });
  await approve(question, { choice: 'fail' });
  expect((await on.server.ended(id)).error.message).toContain('The write may have happened');
  expect(sent(path)).toHaveLength(1);
});

it('sends once more for each run_again, always with the same key', async () => {
  on.answer('/again', 502, 502);
  const { id } = await write('/again');
  for (const sends of [1, 2]) {
    const question = await on.server.gate(id);
    expect(sent('/again')).toHaveLength(sends);
    await approve(question, { choice: 'run_again' });
  }
  expect((await on.server.ended(id)).status).toBe('succeeded');
  expect(keys('/again')).toEqual(Array(3).fill(keys('/again')[0]));
});

it('takes the value given with mark_done as the result', async () => {
  on.answer('/done', 500);
  const { id } = await write('/done');
  const question = await on.server.gate(id);
  await on.server.cli(['approve', question.id, '--choice', 'mark_done', '--value', '{"ref":7}']);
  expect((await on.server.ended(id)).output).toEqual({ ref: 7 });
  expect(sent('/done')).toHaveLength(1);
});

it('asks the same approvers as the write did', async () => {
  on.answer('/named', 500);
  const { id } = await write('/named', { approval: { approvers: ['admin'] } });
  expect((await on.server.gate(id)).approvers).toEqual(['admin']);
});

it('asks a person about a write that a rule released, and fails if nobody answers', async () => {
  on.answer('/skipped', 500);
  const step = post('a', '/skipped', {}, { skip_approval: true, approval: { expires_after: '300ms' } });
  const run = await on.finish({ steps: [step] });
  expect(run.error.message).toContain('nobody answered in time');
  expect((await on.receipts(run.id)).map(({ decision }) => decision)).toEqual(['policy_approve', 'expire']);
});

it('fails without asking after a definite refusal', async () => {
  on.answer('/400', 400);
  expect((await on.server.ended((await write('/400')).id)).status).toBe('failed');
  expect(sent('/400')).toHaveLength(1);
});

it('repeats an idempotent write by itself with one key, and asks once its tries are spent', async () => {
  on.answer('/put', 500, 500, 500);
  const { id } = await write('/put', { tool: 'http.put' });
  expect((await on.server.gate(id)).source).toBe('uncertain_write');
  expect(keys('/put')).toEqual(Array(3).fill(keys('/put')[0]));
});

// It closes the service, so it comes last.
it('repeats a write that never left, and then fails without asking', async () => {
  const id = await on.server.run({ steps: [post('a', '/closed', {}, { retry })] });
  const gate = await on.server.gate(id);
  on.world.close();
  await approve(gate);
  expect((await on.server.ended(id)).steps).toMatchObject([
    { status: 'failed', attempts: 3, error: expect.stringContaining('Could not connect') },
  ]);
});
