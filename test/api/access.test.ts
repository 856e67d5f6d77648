import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { randomUUID } from 'node:crypto';
import { OWN_TOOLS } from '../../api/mcp/own-tools.ts';
import { eventsOf } from '../durability/scene.ts';
import { call, mcpClient } from '../gate/agents.ts';
import { DONE, goalsOn } from '../goals/graphs.ts';
import type { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { expectNothingThere, idsIn } from './rivals.ts';
import { MEMBERS } from './rules/rule.ts';
import { GATED, office, OPERATIONS, RULES } from './scene.ts';
import type { Operation } from './scene.ts';

const scene = office();
const ajv = addFormats(new Ajv2020({ strict: false, validateSchema: false }));
const shownToRivals = new Set<string>();
let server: Server;
beforeAll(() => {
  ({ server } = scene);
  ajv.addSchema(scene.openapi(), 'openapi');
});

/** Sends a request, and holds its answer to the OpenAPI document. */
async function send(operation: Operation, token: string, { path, query, body }: any) {
  const response = await fetch(`${server.url}${path}?${new URLSearchParams(query)}`, {
    method: operation.method,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: JSON.stringify(body),
  });
  const { status, ok } = response;
  const [type, answer] = [response.headers.get('content-type').split(';')[0], ok ? String(status) : 'default'];
  const { schema } = scene.specOf(operation).responses[answer].content[type];
  if (schema.type === 'string') return response.body.cancel().then(() => ({ status, text: '' }));

  const place = [
    'paths',
    operation.path,
    operation.method.toLowerCase(),
    'responses',
    answer,
    'content',
    type,
    'schema',
  ];
  const pointer = place.map((key) => encodeURIComponent(key.replaceAll('/', '~1'))).join('/');
  const [isValid, text] = [
    ajv.getSchema(schema.$ref ? `openapi${schema.$ref}` : `openapi#/${pointer}`),
    await response.text(),
  ];
  expect(isValid(JSON.parse(text)) || isValid.errors).toBe(true);
  return { status, text };
}

it('has a rule for every route of the OpenAPI document that takes a token', () => {
  const documented = Object.values(scene.openapi().paths).flatMap((methods) => Object.values<any>(methods));
  const ids = documented.filter(({ security }) => !security).map(({ operationId }) => operationId);
  expect(Object.keys(RULES).sort()).toEqual(ids.sort());
  expect(OPERATIONS.map(({ id }) => id).sort()).toEqual(ids);
});

it.each(OPERATIONS)('serves $id as documented, to those whom its rule names and no other tenant', async (operation) => {
  const { serves, hides = [], method } = operation;
  let request = await scene.requestFor(operation);
  for (const token of ['', 'tg_unknown']) expect((await send(operation, token, request)).status).toBe(401);
  for (const member of MEMBERS) {
    const token = await scene.rival.server.tokenOf(member);
    const { listed, ...sent } = request;
    const shown = await expectNothingThere(sent, (one) => send(operation, token, one));
    for (const id of shown) shownToRivals.add(id);
    if (listed) expect(shown).not.toContain(listed);
  }
  for (const member of MEMBERS.filter((one) => !serves.includes(one))) {
    const { status } = await send(operation, await server.tokenOf(member), request);
    expect({ member, status }).toEqual({ member, status: hides.includes(member) ? 404 : 403 });
  }
  // The first to be served sends the very request that was refused, so its target was real.
  for (const member of serves) {
    if (method !== 'GET' && member !== serves[0]) request = await scene.requestFor(operation);
    const { status, text } = await send(operation, await server.tokenOf(member), request);
    expect({ member, refusal: status >= 300 && text }).toEqual({ member, refusal: false });
    if (request.listed)
      expect({ member, sees: text.includes(request.listed) }).toEqual({ member, sees: !hides.includes(member) });
  }
});

describe('over MCP', () => {
  const targetOf = (id: string) => RULES[id].target(scene) as Promise<any>;
  const goal =
    (id: string, more = {}) =>
    async () => ({ goal_id: (await targetOf(id)).id, ...more });
  const draft =
    (more = {}) =>
    async () => ({ name: (await targetOf('publishOrchestration')).name, ...more });
  const wait = async () => ({ wait_id: (await targetOf('resolveWait')).id });
  /** For each tool, whom it serves, and arguments that name the owner's things. */
  const TOOLS: Record<string, [string[], () => Promise<object>]> = {
    wait_for_approval: [['agent'], gatewayCall],
    automation_list: [RULES.listAutomations.serves, async () => ({})],
    orchestration_create_draft: [
      RULES.saveOrchestration.serves,
      async () => ({ ...(await targetOf('saveOrchestration')).body, revision: 1 }),
    ],
    orchestration_validate: [RULES.validateOrchestration.serves, draft()],
    orchestration_dry_run: [RULES.dryRunOrchestration.serves, draft({ from: 'hold' })],
    orchestration_publish: [RULES.publishOrchestration.serves, draft()],
    goal_start: [RULES.startGoal.serves, async () => (await targetOf('startGoal')).body],
    goal_get: [RULES.getGoal.serves, goal('getGoal')],
    goal_artifacts: [RULES.listGoalArtifacts.serves, goal('getGoal')],
    run_get: [RULES.getRun.serves, async () => ({ run_id: (await targetOf('getRun')).id })],
    goal_cancel: [RULES.cancelGoal.serves, goal('cancelGoal')],
    goal_control: [RULES.pauseGoal.serves, goal('pauseGoal', { action: 'pause' })],
    handoff_emit: [RULES.emitHandoff.serves, goal('emitHandoff', { transition: 'on' })],
    goal_complete: [RULES.completeGoal.serves, goal('completeGoal')],
    handoff_approve: [RULES.decide.serves, gatedHandoff],
    wait_inspect: [RULES.getWait.serves, wait],
    wait_resolve: [RULES.resolveWait.serves, wait],
  };

  async function gatewayCall() {
    const { text } = await callAs(server, 'agent', 'file.write', { path: 'gateway.txt', text: 'text' });
    return { approval_id: idsIn(text).find((id) => id.startsWith('apr_')), wait: 0 };
  }

  async function gatedHandoff() {
    const { start } = goalsOn(() => server);
    const gated = { from: 'hold', transition: 'woken', to: 'done', approval: { quorum: 1 } };
    const goal_id = await start({ hold: { wait: { timer: '1ms' } }, done: DONE }, [gated], { as: 'owner' });
    const handoff = await eventually(async () => (await server.admin.goals.handoffs(goal_id)).items[0]);
    return { goal_id, handoff_id: handoff.id, decision: 'approve' };
  }

  async function callAs(tenant: Server, member: string, name: string, args: object) {
    const client = await mcpClient(tenant, member);
    const result = await call(client, name, args).catch((error) => ({ isError: true, content: error.message }));
    await client.close();
    const failed = result.isError && result.structuredContent?.status !== 'pending';
    return { status: failed ? 'refused' : 'ok', text: JSON.stringify(result) };
  }

  it('has a rule for each of Tollgate’s own tools', () => {
    expect(Object.keys(TOOLS).sort()).toEqual(OWN_TOOLS.map(({ name }) => name).sort());
  });

  it.each(OWN_TOOLS)('serves $name to those whom its rule names and no other tenant', async ({ name, input }) => {
    const [serves, target] = TOOLS[name];
    const keyed = 'idempotency_key' in (input as any).shape;
    const fresh = async () => ({ ...(await target()), ...(keyed && { idempotency_key: randomUUID() }) });
    let args = await fresh();
    for (const member of MEMBERS) {
      const shown = await expectNothingThere(args, (one) => callAs(scene.rival.server, member, name, one));
      for (const id of shown) shownToRivals.add(id);
    }
    for (const member of [...MEMBERS.filter((one) => !serves.includes(one)), ...serves]) {
      if (serves.indexOf(member) > 0) args = await fresh();
      const { status, text } = await callAs(server, member, name, args);
      expect({ member, status, text }).toMatchObject({ member, status: serves.includes(member) ? 'ok' : 'refused' });
    }
  });
});

it('has shown the rival tenant, on all of those routes and tools, no id of this one’s', async () => {
  const ours = new Set(idsIn(await eventsOf(server)));
  // The rival has saved drafts of its own under the names that it was handed.
  const shown = [...shownToRivals].filter((id) => !id.startsWith('n-'));
  expect([ours.size > 100, shown.length > 5]).toEqual([true, true]);
  expect(shown.filter((id) => ours.has(id))).toEqual([]);
});

it('lets an agent start what may_run lists and read its own, but never decide', async () => {
  const bot = await server.as('bot');
  const others = await server.run({ steps: GATED.steps });
  const { id } = await bot.runs.start('gated');
  const gate = await server.gate(id);

  expect(await bot.runs.get(id)).toMatchObject({ requested_by: 'bot' });
  expect((await bot.runs.list()).items).toMatchObject([{ id }]);
  expect((await bot.approvals.pending()).items).toMatchObject([{ id: gate.id }]);
  expect((await bot.events.list({ run_id: id })).items[0].type).toBe('run.started');
  await expect(bot.events.list({ run_id: others })).rejects.toMatchObject({ status: 404 });
  await expect(bot.runs.start((await server.admin.runs.get(others)).automation)).rejects.toMatchObject({ status: 403 });
  await expect(bot.approvals.decide(gate.id, { decision: 'approve' })).rejects.toMatchObject({ status: 403 });
});

it('shows a token once, keeps it nowhere, and stops honouring it when it is revoked', async () => {
  const { id, token } = await server.admin.tokens.create('viewer');
  const me = () => server.request('GET', '/me', { token });
  expect((await me()).json).toEqual({ member: 'viewer', role: 'viewer', credential: { id, created_by: 'admin' } });

  const data = join(server.folder, '.tollgate');
  const files = readdirSync(data).filter((name) => name.startsWith('tollgate.db'));
  const kept = [
    ...files.map((name) => readFileSync(join(data, name), 'latin1')),
    (await server.request('GET', '/tokens')).text,
    (await server.request('GET', '/events?type=token.*')).text,
    server.process.stderr,
  ].join();
  expect([kept.includes(id), kept.includes(token)]).toEqual([true, false]);

  await server.admin.tokens.revoke(id);
  expect((await me()).status).toBe(401);
  await expect(server.admin.tokens.create('nobody')).rejects.toMatchObject({ status: 422 });
});
