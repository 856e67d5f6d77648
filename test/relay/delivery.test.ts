import { eventually } from '../support/wait.ts';
import { answer, startRelayed } from './relay.ts';
import type { Relayed } from './relay.ts';

let relay: Relayed;
beforeAll(async () => void (relay = await startRelayed()));
afterEach(() => relay.world.on('/relay', () => ({})));
afterAll(() => relay.close());

const notice = (run: string, text: string) =>
  eventually(() => relay.calls(run, 'notify').find(({ json }) => json.draft.body.includes(text))?.json);

it('sends chat.post and notify as notices that ask for nothing', async () => {
  const run = await relay.server.run({
    steps: [{ id: 'say', tool: 'chat.post', args: { text: 'Stock is low' } }],
    notify: [{ when: ['succeeded'], to: ['relay'] }],
  });
  for (const text of ['Stock is low', ': succeeded']) {
    expect(await notice(run, text)).toMatchObject({
      protocol: 'hitl/v0',
      approval_id: '',
      pipeline: '-',
      actions: [],
      callback: { url: '', nonce: '' },
    });
  }
});

it('says where to find the whole of a notice that it cuts', async () => {
  const run = await relay.server.run({ steps: [{ id: 'say', tool: 'chat.post', args: { text: 'x'.repeat(9000) } }] });
  expect((await notice(run, '[cut]')).draft.body).toContain(`tollgate runs ${run}`);
});

it('reminds only those who have not voted', async () => {
  const approval = { quorum: 2, approvers: ['ada', 'grace'], remind_every: '2s' };
  const { run, dispatch } = await relay.ask({ approval });
  await answer(dispatch, 'ada');
  expect((await notice(run, 'For: grace@example.com')).draft.body).toContain('Still waiting');
  expect(relay.calls(run)).toHaveLength(1);
  await answer(dispatch, 'grace', { decision: 'skip' });
});

it('sends the same dispatch again after a 503 and a 429, no sooner than Retry-After', async () => {
  const times: number[] = [];
  relay.world.on('/relay', ({ json }, response) => {
    if (json.step !== 'pay' || times.push(Date.now()) > 2) return {};
    response.writeHead(...(times.length === 1 ? [503] : [429, { 'retry-after': '3' }])).end();
  });
  const { run, dispatch, approval } = await relay.ask();
  await eventually(() => times.length === 3);
  expect(times[2] - times[1]).toBeGreaterThanOrEqual(2900);
  expect(relay.calls(run).map(({ json }) => json)).toEqual([dispatch, dispatch, dispatch]);
  expect((await approval()).delivery_failures).toEqual([]);
});

it.each([404, 307])('gives up after a %i, which shows on the approval and as an event', async (status) => {
  relay.world.on('/relay', (_call, response) => void response.writeHead(status, { location: '/elsewhere' }).end());
  const { run, id, approval } = await relay.ask();
  const failure = { destination: 'relay:', error: `The relay answered ${status}.` };
  expect(await eventually(async () => (await approval()).delivery_failures[0])).toMatchObject(failure);
  const { json } = await relay.server.request('GET', `/events?type=approval.delivery_failed&run_id=${run}`);
  expect(json.items).toMatchObject([{ approval_id: id, data: failure }]);

  await relay.server.admin.approvals.decide(id, { decision: 'approve' });
  expect((await relay.server.ended(run)).status).toBe('succeeded');
  expect(relay.calls(run)).toHaveLength(1);
  expect(relay.world.calls('/elsewhere')).toEqual([]);
});

it('takes a decision that arrives before the dispatch is acknowledged', async () => {
  let early: unknown;
  relay.world.on('/relay', async ({ json }) => (json.step === 'pay' ? (early = await answer(json, 'ada')) : {}));
  const run = await relay.server.run({ steps: [relay.pay()] });
  expect((await relay.server.ended(run)).status).toBe('succeeded');
  expect(await eventually(() => early)).toMatchObject({ status: 200, body: { resolved: true } });
  expect(relay.calls(run)).toHaveLength(1);
});

it('keeps its gates, the relay’s vote and an unsent dispatch through kill -9', async () => {
  const [open, half] = [await relay.ask(), await relay.ask({ approval: { quorum: 2 } })];
  await answer(half.dispatch, 'ada');
  relay.world.on('/relay', (_call, response) => void response.writeHead(503).end());
  const unsent = await relay.ask();
  await relay.server.kill();
  const accepted: any[] = [];
  relay.world.on('/relay', ({ json }) => ({ count: accepted.push(json) }));
  await relay.server.boot();

  expect((await answer(open.dispatch, 'ada')).body.resolved).toBe(true);
  expect((await answer(half.dispatch, 'grace')).body).toMatchObject({ resolved: false, collected: 1 });
  expect(await eventually(() => accepted.find(({ run_id }) => run_id === unsent.run))).toEqual(unsent.dispatch);
  expect((await relay.server.ended(open.run)).status).toBe('succeeded');
});

it('takes the hash of the text that it sent, although a new public_url would change that text', async () => {
  const { run, dispatch } = await relay.ask();
  // Posts go in order, so once a later one shows, this one is on record as sent.
  await relay.ask();
  const config = relay.server.read('tollgate.yaml');
  await relay.server.kill();
  relay.server.write('tollgate.yaml', `${config}public_url: ${relay.server.url}/moved\n`);
  await relay.server.boot();

  expect((await answer(dispatch, 'ada', { payload_hash: 'sha256:0' })).status).toBe(403);
  expect(await answer(dispatch, 'ada')).toMatchObject({ status: 200, body: { resolved: true } });
  expect((await relay.server.ended(run)).status).toBe('succeeded');
});
