import { execFileSync } from 'node:child_process';
import { Client, Connection } from '@temporalio/client';
import pg from 'pg';
import { parse } from 'yaml';
import { startPostgres } from '../../scripts/postgres.js';
import { LEAD } from '../chat/office.ts';
import { Discord } from '../chat/stand-ins/discord.ts';
import { APPROVE, eventsOf, openGate, temporalOf } from '../durability/scene.ts';
import type { World } from '../durability/scene.ts';
import { DONE, edges, goalsOn, LIST } from '../goals/graphs.ts';
import { Project, Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';
import { frontDoor } from './front-door.ts';

// `neighbour` is another deployment in the same database. Its embedded Temporal server plays the cluster.
const discord = new Discord(true);
let neighbour: Server, api: Server, worker: Server, channels: Server, world: World, temporal: Client;
let postgres: Awaited<ReturnType<typeof startPostgres>>, door: Awaited<ReturnType<typeof frontDoor>>;
const ready = async (server: Server) => {
  const { status, json } = await server.request('GET', '/readyz');
  return { status, ...json };
};

beforeAll(async () => {
  [world, postgres] = await Promise.all([startWorld(), startPostgres(), discord.start()]);
  const http = { allow: [world.host] };
  neighbour = await Server.start({ http }, { env: { TOLLGATE_DATABASE_URL: postgres.url } });
  const { address } = temporalOf(neighbour);
  const create = ['operator', 'namespace', 'create', '--address', address, '--namespace', 'payments'];
  execFileSync(process.env.TOLLGATE_TEMPORAL_BIN, create, { stdio: 'ignore' });
  temporal = new Client({ connection: await Connection.connect({ address }), namespace: 'payments' });
  door = await frontDoor(address, 'the-api-key');

  const env = {
    ...{ TOLLGATE_DATABASE_URL: postgres.url, TOLLGATE_DATABASE_SCHEMA: 'payments' },
    ...{ ...door.env, TEMPORAL_NAMESPACE: 'payments', TEMPORAL_TASK_QUEUE: 'first' },
  };
  const members = { lead: { role: 'approver', discord: discord.account(LEAD) }, coder: { role: 'agent' } };
  const config = {
    http,
    members,
    tools: [{ match: 'deploy', effect: 'write' }],
    channels: { discord: discord.config() },
  };
  [api, worker, channels] = await Promise.all(
    ['api', 'worker', 'channels'].map((role) => Server.start(config, { env, args: ['--role', role] })),
  );
});
afterAll(async () => {
  await temporal?.connection.close();
  for (const one of [api, worker, channels, door, neighbour, postgres]) await one?.remove();
  for (const one of [world, discord]) one.close();
});

it('takes a run through three processes, each with one role, over mutual TLS with an API key', async () => {
  const gate = await openGate(api, world, 'roles');
  await discord.press(LEAD, await discord.card(gate.id), 'Approve');
  expect((await api.ended(gate.run_id)).status).toBe('succeeded');
  expect(world.calls('/roles')).toHaveLength(1);
  for (const server of [api, worker, channels])
    expect(await ready(server)).toEqual({ status: 200, ok: true, failing: [] });
  for (const server of [worker, channels]) {
    expect((await server.request('GET', '/runs')).json.detail).toContain('does not have the role api');
    expect((await server.request('GET', '/')).status).toBe(404);
    expect(server.process.stderr).toContain('Set public_url');
  }
});

it('keeps each deployment in a schema of its own', async () => {
  await openGate(neighbour, world, 'neighbour');
  const client = new pg.Client(postgres.url);
  await client.connect();
  const stepsIn = async (schema: string) => (await client.query(`SELECT step_id FROM ${schema}.steps`)).rows;
  expect([await stepsIn('payments'), await stepsIn('public')]).toEqual([
    [{ step_id: 'roles' }],
    [{ step_id: 'neighbour' }],
  ]);
  await client.end();
});

it('labels runs and goals for Temporal’s UI', async () => {
  const found = async (query: string) => {
    const ids = [];
    for await (const { workflowId } of temporal.workflow.list({ query })) ids.push(workflowId);
    return ids;
  };
  const gate = await openGate(api, world, 'labelled');
  const query = (status: string) =>
    `TollgateTenant = 'local/default/default' AND TollgateName = '${gate.automation}' AND TollgateStatus = '${status}'`;
  await eventually(async () => (await found(query('waiting'))).includes(gate.run_id));
  const described = await temporal.workflow.getHandle(gate.run_id).describe();
  expect(described.taskQueue).toBe('first');
  expect(await described.staticSummary()).toBe(`\`${gate.automation}\` v1, for \`admin\``);
  await api.admin.approvals.decide(gate.id, { decision: 'reject' });
  await eventually(async () => (await found(query('rejected'))).includes(gate.run_id));

  const { start, until } = goalsOn(() => api);
  const goal = await start({ work: { steps: [LIST], transition: 'on' }, done: DONE }, edges('work on done'));
  await until(goal, 'completed');
  const [{ id, automation }] = (await api.admin.goals.runs(goal)).items;
  await eventually(async () => (await found("TollgateStatus = 'completed'")).includes(goal));
  await eventually(async () =>
    (await found(`TollgateName = '${automation}' AND TollgateStatus = 'succeeded'`)).includes(id),
  );
});

it('ends what a removed member was given by a process whose file lagged', async () => {
  const config = parse(api.read('tollgate.yaml'));
  const { lead, ...others } = config.members;
  async function reload(server: Server, members: object) {
    const before = (await eventsOf(api, { type: 'config.reloaded' })).length;
    server.write('tollgate.yaml', { ...config, members });
    await eventually(async () => (await eventsOf(api, { type: 'config.reloaded' }))[before]);
  }
  const isRevoked = async ({ id }: { id: string }) =>
    (await api.admin.tokens.list()).items.find((token) => token.id === id).revoked_at;

  const early = await api.admin.tokens.create('lead');
  await reload(worker, others);
  await eventually(() => isRevoked(early));
  const late = await api.admin.tokens.create('lead');
  await reload(api, others);
  for (const server of [api, worker]) await reload(server, { ...others, lead });
  expect(await isRevoked(late)).not.toBeNull();
});

it('stops although its store hangs, and revokes nobody when it then finds its file empty', async () => {
  const token = await api.tokenOf('coder');
  const blocker = new pg.Client(postgres.url);
  await blocker.connect();
  await blocker.query('BEGIN; LOCK TABLE payments.tenants');
  channels.process.child.kill('SIGTERM');
  await eventually(() => channels.process.child.exitCode === 0).finally(() => blocker.end());

  channels.write('tollgate.yaml', '');
  await channels.boot();
  expect((await api.request('GET', '/me', { token })).status).toBe(200);
});

it('drains: a worker sees its write out, and an API process answers what it holds', async () => {
  let answer: (json: object) => void;
  world.on('/draining', () => new Promise((resolve) => (answer = resolve)));
  const [gate, parked] = [await openGate(api, world, 'draining'), await openGate(api, world, 'parked')];
  await api.admin.approvals.decide(gate.id, APPROVE);
  await eventually(() => answer);
  const token = await api.tokenOf('coder');
  const held = api.request('POST', '/gate/tool-call', {
    token,
    body: { tool: 'deploy', args: {}, run_id: 'held', wait: 60 },
  });
  await api.gate('held');
  const stream = await fetch(`${api.url}/events/stream`, { headers: { authorization: `Bearer ${api.token}` } });

  const stopped = Promise.all([api.kill('SIGTERM'), worker.kill('SIGTERM')]);
  expect((await held).json.decision).toBe('pending');
  expect(await stream.text()).toContain(': ready');
  await eventually(() =>
    fetch(`${worker.url}/readyz`).then(
      () => false,
      () => true,
    ),
  );
  answer({ paid: true });
  await stopped;
  expect([await api.process.ended, await worker.process.ended]).toEqual([0, 0]);

  // They come back on another task queue, which must strand neither the runs nor the cards.
  await Promise.all([api, worker].map((server) => server.boot({ TEMPORAL_TASK_QUEUE: 'second' })));
  await api.admin.approvals.decide(parked.id, APPROVE);
  for (const { run_id, step_id } of [gate, parked]) {
    expect((await api.ended(run_id)).status).toBe('succeeded');
    expect(world.calls(`/${step_id}`)).toHaveLength(1);
  }
  await discord.card(parked.id, /approved by admin/i);
});

it('names what is wrong with the settings', async () => {
  const project = new Project();
  const cases: [string[], object, string][] = [
    [['serve', '--role', 'api'], {}, 'set TOLLGATE_DATABASE_URL to PostgreSQL and TEMPORAL_ADDRESS'],
    [['serve'], { ...door.env, TEMPORAL_TLS_CLIENT_KEY_DATA: '' }, 'Mutual TLS needs both'],
    [['doctor'], { ...door.env, TEMPORAL_API_KEY: 'wrong' }, 'Temporal does not serve'],
  ];
  for (const [args, env, message] of cases) {
    const { code, stdout, stderr } = await project.cli(args, env);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(message)]);
  }
  await project.remove();
});

it('is not ready without Temporal as a worker, and still takes decisions as an API', async () => {
  const gate = await openGate(api, world, 'outage');
  door.shut();
  expect(await ready(worker)).toEqual({ status: 503, ok: false, failing: ['temporal'] });
  expect(await ready(api)).toEqual({ status: 200, ok: true, failing: [], degraded: ['temporal'] });
  expect((await api.admin.approvals.decide(gate.id, APPROVE)).status).toBe('approved');
  postgres.crash();
  expect(await ready(api)).toMatchObject({ status: 503, failing: ['store'] });
});
