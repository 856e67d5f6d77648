import { resolve } from 'node:path';
import { call as propose, desk, say } from '../agents/desk.ts';
import { call, mcpClient, MEMBERS, outcome } from '../gate/agents.ts';
import { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';

const fixture = desk(() => ({
  members: MEMBERS,
  gate: { hold: '2s' },
  mcp: { bank: { command: process.execPath, args: [resolve('test/calls/payment-server.js')] } },
  tools: [
    { match: 'bank.pay', effect: 'write', risk: 'low' },
    { match: 'http.put', effect: 'write', risk: 'low', idempotent: true },
  ],
  approval_policy: { auto_approve: ['bank.pay', 'http.put'].map((tool) => ({ risk: 'low', tool })) },
}));

const countPayments = (invoice: string) =>
  fixture.server
    .read('payments.log')
    .split('\n')
    .filter((line) => line === invoice).length;

describe('in a run', () => {
  it('fails a step at once on an MCP isError, and asks before a retry repeats it', async () => {
    const run = await fixture.finish({
      steps: [{ id: 'pay', tool: 'bank.pay', args: { invoice: 's', is_error: true } }],
    });
    expect(run).toMatchObject({ status: 'failed', steps: [{ write_attempts: [{ effect: 'unknown' }] }] });
    await fixture.server.admin.runs.retry(run.id);
    expect((await fixture.server.gate(run.id)).reason).toContain('The receipt could not be sent.');
    expect(countPayments('s')).toBe(1);
  });

  it('returns an isError to an agent, asks before its identical call, and passes a different one', async () => {
    const createCall = (invoice: string, is_error: boolean) => propose(['bank_pay', { invoice, is_error }]);
    const script = fixture.script([createCall('a', true), createCall('b', false), createCall('a', true), say('Done.')]);
    const id = await fixture.server.run({ steps: [script.step({ tools: ['bank.pay'] })] });
    const question = await fixture.server.gate(id);
    expect(question).toMatchObject({ source: 'uncertain_write', args: { invoice: 'a' }, attempts: [{ number: 1 }] });
    expect(script.told()[0]).toContain('The receipt could not be sent.');
    await fixture.approve(question, { choice: 'mark_done' });
    expect((await fixture.server.ended(id)).status).toBe('succeeded');
    expect([countPayments('a'), countPayments('b')]).toEqual([1, 1]);
  });

  it('sends one of two identical calls in one reply, and asks about the other', async () => {
    const payment: [string, object] = ['bank_pay', { invoice: 'twice', is_error: false }];
    const script = fixture.script([propose(payment, payment), say('Done.')]);
    const id = await fixture.server.run({ steps: [script.step({ tools: ['bank.pay'] })] });
    expect((await fixture.server.gate(id)).attempts).toMatchObject([{ effect: 'applied' }]);
    expect(countPayments('twice')).toBe(1);
  });
});

describe('at the gateway', () => {
  let agent: Awaited<ReturnType<typeof mcpClient>>;
  beforeAll(async () => (agent = await mcpClient(fixture.server)));
  afterAll(() => agent.close());
  const pay = (invoice: string, is_error: boolean) => call(agent, 'bank.pay', { invoice, is_error });

  it('passes an isError on, and asks a person before each repeat of that call', async () => {
    expect((await outcome(agent, await pay('g', true))).content[0].text).toBe('The receipt could not be sent.');
    for (const [choice, expectedCount] of [
      ['fail', 1],
      ['run_again', 2],
    ] as const) {
      const pending = await pay('g', true);
      const question = await fixture.server.admin.approvals.get(pending.structuredContent.approval_id);
      expect(question).toMatchObject({ source: 'uncertain_write', attempts: [{ effect: 'unknown' }] });
      await fixture.approve(question, { choice });
      await outcome(agent, pending);
      expect(countPayments('g')).toBe(expectedCount);
    }
  });

  it('treats a repeat of a call whose success the agent has seen as a new write', async () => {
    await outcome(agent, await pay('again', false));
    await outcome(agent, await pay('again', false));
    expect(countPayments('again')).toBe(2);
  });

  it('retries an idempotent write that a rule released, with one key', async () => {
    fixture.answer('/put', 500);
    const result = await outcome(agent, await call(agent, 'http.put', { url: `${fixture.world.url}/put` }));
    const keys = fixture.world.calls('/put').map(({ headers }) => headers['idempotency-key']);
    expect([result.structuredContent.status, keys]).toEqual([200, [keys[0], keys[0]]]);
  });
});

describe('a rule that is withdrawn between two attempts', () => {
  const RULES = {
    tools: [{ match: 'http.put', risk: 'low', idempotent: true }],
    approval_policy: { auto_approve: [{ risk: 'low', tool: 'http.put' }] },
  };

  it.each([
    ['auto_approve', { approval_policy: {} }, 'step'],
    ['idempotent', { tools: [{ match: 'http.put', risk: 'low' }] }, 'uncertain_write'],
  ])('%s no longer releases the second attempt', async (name, change, source) => {
    const config = { http: { allow: [fixture.world.host] }, ...RULES };
    const server = await Server.start(config);
    try {
      const path = `/withdrawn-${name}`;
      let response: any;
      fixture.world.on(path, (_, held) => void (response = held));
      const id = await server.run({
        steps: [fixture.post('pay', path, {}, { tool: 'http.put', retry: { delay: '1ms' } })],
      });
      await eventually(() => response);
      await server.admin.runs.pause(id);
      response.writeHead(500).end();
      server.write('tollgate.yaml', { ...config, ...change });
      await eventually(async () => (await server.admin.events.list({ type: 'config.reloaded' })).items.length);
      await server.admin.runs.resume(id);
      expect((await server.gate(id)).source).toBe(source);
      expect(fixture.sent(path)).toHaveLength(1);
    } finally {
      await server.remove();
    }
  });
});

it('asks again if the maker of a grant stops being an approver between two attempts', async () => {
  const createConfig = (approver: string) => ({
    http: { allow: [fixture.world.host] },
    members: { ada: { role: 'approver' }, cfo: { role: 'approver' } },
    tools: [{ match: 'http.put', idempotent: true, approval: { approvers: [approver] } }],
  });
  const server = await Server.start(createConfig('ada'));
  try {
    const createAutomation = (path: string) => ({
      steps: [fixture.post('pay', path, {}, { tool: 'http.put', retry: { delay: '1ms' } })],
    });
    const { id: approval_id } = await server.gate(await server.run(createAutomation('/granted')));
    await (await server.as('ada')).grants.create({ approval_id, scope: 'member', when: 'true' });
    let response: any;
    fixture.world.on('/regranted', (_, held) => void (response = held));
    const id = await server.run(createAutomation('/regranted'));
    await eventually(() => response);
    await server.admin.runs.pause(id);
    response.writeHead(500).end();
    server.write('tollgate.yaml', createConfig('cfo'));
    await eventually(async () => (await server.admin.events.list({ type: 'config.reloaded' })).items.length);
    await server.admin.runs.resume(id);
    expect(await server.gate(id)).toMatchObject({ source: 'step', approvers: ['cfo'] });
    expect(fixture.sent('/regranted')).toHaveLength(1);
  } finally {
    await server.remove();
  }
});
