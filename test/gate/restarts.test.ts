import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { POSTGRES_URL } from '../support/postgres.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { call, erased, mcpClient, MEMBERS, outcome } from './agents.ts';

const config = (more = {}, ...first: object[]) => ({
  members: MEMBERS,
  http: { allow: [on.world.host] },
  gate: { hold: '100ms', ...more },
  tools: [
    ...first,
    { match: 'http.patch', risk: 'low' },
    { match: 'http.put', idempotent: true },
    { match: '*', effect: 'write' },
  ],
  approval_policy: { auto_approve: [{ risk: 'low', tool: 'http.patch' }] },
});
const on = stage(() => config());
const ask = async (tool: string, args = {}, idempotency_key?: string) =>
  (await on.server.as('coder')).gate.toolCall({ tool, args, wait: 0 }, { idempotency_key });
const idOf = (pending: any) => ({ id: pending.structuredContent.approval_id });

it('loses no answer and repeats no effect across kill -9', async () => {
  const agent = await mcpClient(on.server, 'coder', { query: '?run_id=crash' });
  const http = (method: string) => call(agent, `http.${method}`, { url: `${on.world.url}/${method}` });
  const releases = ['/post', '/put', '/patch'].map((path) => on.hold(path));
  const [post, put, patch, later] = [await http('post'), await http('put'), await http('patch'), await http('delete')];
  const [spent, unspent] = [await ask('spent', {}, 'key'), await ask('unspent')];
  for (const { id } of [idOf(post), idOf(put), { id: spent.approval_id }, { id: unspent.approval_id }])
    await on.approve({ id });
  expect((await ask('spent', {}, 'key')).decision).toBe('allow');
  const wrapped = (await on.server.as('coder')).gate.wrap('wrapped', () => 'ran', { run_id: 'sdk' })({});
  await on.server.gate('sdk');
  await eventually(() => on.world.requests.length === 3);

  await on.server.kill();
  for (const release of releases) release();
  on.server.write('tollgate.yaml', config({}, { match: 'http.delete', deny: true }));
  await on.server.boot();

  expect(await ask('spent', {}, 'key')).toMatchObject({ decision: 'allow', replayed: true });
  expect((await ask('spent')).decision).toBe('pending');
  expect((await ask('unspent')).decision).toBe('allow');
  await on.approve(await on.server.gate('sdk'));
  expect(await wrapped).toBe('ran');

  await on.approve(idOf(later));
  expect((await outcome(agent, later)).content[0].text).toContain('approved, but not made');
  expect((await outcome(agent, put)).structuredContent.status).toBe(200);
  const questions = await on.server.gates('crash', 2);
  expect(questions.map(({ source, tool }) => `${source} ${tool}`).sort()).toEqual([
    'uncertain_write http.patch',
    'uncertain_write http.post',
  ]);
  expect(idOf(await http('patch'))).toEqual(idOf(patch));
  for (const question of questions) await on.approve(question, { choice: 'fail' });
  for (const pending of [post, patch])
    expect((await outcome(agent, pending)).structuredContent.status).toBe('in_doubt');
  expect(on.world.requests.map(({ path }) => path).sort()).toEqual(['/patch', '/post', '/put', '/put']);
  await agent.close();
});

it('lets an unclaimed approval lapse, and a result and a rejection be forgotten', async () => {
  await on.server.kill('SIGTERM');
  on.server.write('tollgate.yaml', config({ claim_within: '300ms', refuse_for: '300ms' }));
  await on.server.boot();

  const secret = { text: 'a-word-to-forget '.repeat(2000) };
  const { approval_id } = await ask('late', secret, 'late');
  await on.approve({ id: approval_id });
  await erased(on.server, approval_id);
  expect(await ask('late', secret, 'late')).toMatchObject({
    decision: 'deny',
    reason: expect.stringContaining('lapsed'),
  });

  const again = await ask('late', secret);
  expect(again.decision).toBe('pending');
  await on.reject({ id: again.approval_id });
  const third = await eventually(async () => {
    const answer = await ask('late', secret);
    return answer.decision === 'pending' && answer;
  });
  await on.reject({ id: (third as any).approval_id });
  await erased(on.server, (third as any).approval_id);

  const agent = await mcpClient(on.server);
  on.world.on('/echo', ({ json }) => json);
  const pending = await call(agent, 'http.post', { url: `${on.world.url}/echo`, json: secret });
  await on.approve(idOf(pending));
  await eventually(async () => (await outcome(agent, pending)).content[0].text.includes('no longer kept'));
  await agent.close();

  // PostgreSQL keeps dead rows until it vacuums them.
  if (POSTGRES_URL) return;
  const files = ['', '-wal'].map((suffix) => join(on.server.folder, `.tollgate/tollgate.db${suffix}`));
  expect(existsSync(files[0])).toBe(true);
  await eventually(() => files.every((file) => !readFileSync(file).includes('a-word-to-forget')));
});
