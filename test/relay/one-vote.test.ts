import { answer, startRelayed } from './relay.ts';
import type { Relayed } from './relay.ts';

let relay: Relayed;
beforeAll(async () => void (relay = await startRelayed()));
afterAll(() => relay.close());

const confirm = async (member: string, id: string) =>
  (await relay.server.as(member)).approvals.decide(id, { decision: 'approve' });
const uncounted = (collected: number, why: string) => ({
  status: 200,
  body: { status: 'recorded', resolved: false, collected, note: expect.stringContaining(why) },
});

it('lets the relay decide alone where one vote is enough', async () => {
  const { run, dispatch } = await relay.ask();
  expect((await answer(dispatch, 'ada')).body.resolved).toBe(true);
  expect((await relay.server.ended(run)).status).toBe('succeeded');
});

it('counts one vote from the relay, and the next member confirms with their own token', async () => {
  const { run, id, dispatch, approval } = await relay.ask({ approval: { quorum: 2 } });
  await answer(dispatch, 'ada');
  for (const member of ['grace', 'linus'])
    expect(await answer(dispatch, member)).toMatchObject(uncounted(1, 'one vote'));
  expect(await approval()).toMatchObject({ status: 'pending', votes: [{ member: 'ada' }] });
  expect(dispatch.draft.body).toContain(`tollgate approve ${id}`);
  await confirm('grace', id);
  expect((await relay.server.ended(run)).status).toBe('succeeded');
});

it('counts one of several votes that the relay sends at once', async () => {
  const { dispatch, approval } = await relay.ask({ approval: { quorum: 2 } });
  const answers = await Promise.all(['ada', 'grace', 'linus'].map((member) => answer(dispatch, member)));
  expect(answers.map(({ body }) => body.collected)).toEqual([1, 1, 1]);
  expect(await approval()).toMatchObject({ status: 'pending', votes: [{ decision: 'approve' }] });
});

it('counts neither approve nor adjust at high risk', async () => {
  const draft = { id: 'draft', tool: 'http.get', args: { url: `${relay.world.url}/draft` } };
  const { run, id, dispatch, approval } = await relay.ask({ risk: 'high', approval: { rework: 'draft' } }, [draft]);
  for (const decision of ['approve', 'adjust'])
    expect(await answer(dispatch, 'ada', { decision, adjust_text: 'more' })).toMatchObject(
      uncounted(0, 'risk is high'),
    );
  expect(await approval()).toMatchObject({ status: 'pending', votes: [] });
  await confirm('ada', id);
  expect((await relay.server.ended(run)).status).toBe('succeeded');
});

it('lets the relay reject at any risk', async () => {
  const { run, dispatch } = await relay.ask({ risk: 'high' });
  await answer(dispatch, 'ada', { decision: 'skip' });
  expect((await relay.server.ended(run)).status).toBe('rejected');
});

it('counts a member once across the relay and the API, in either order', async () => {
  const { id, dispatch, approval } = await relay.ask({ approval: { quorum: 3 } });
  await answer(dispatch, 'ada');
  expect((await confirm('ada', id)).votes).toHaveLength(1);
  await confirm('grace', id);
  expect(await answer(dispatch, 'grace')).toMatchObject(uncounted(2, 'duplicate approver'));
  expect((await approval()).status).toBe('pending');
});

it('does not let the relay approve arguments that were edited after it was asked', async () => {
  const { id, dispatch } = await relay.ask({ approval: { quorum: 2 } });
  const args = { url: `${relay.world.url}/pay`, json: { amount: 4000 } };
  await (await relay.server.as('ada')).approvals.decide(id, { decision: 'approve', args });
  expect((await answer(dispatch, 'grace')).status).toBe(409);
});
