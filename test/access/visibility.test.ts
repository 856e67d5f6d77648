import { OWN_TOOLS } from '../../api/mcp/own-tools.ts';
import { ROUTES } from '../../api/routes.ts';
import { COMMAND_NAMES } from '../../core/chat/authority.ts';
import { call as proposeCall, say } from '../agents/desk.ts';
import { replyTo } from '../chat/office.ts';
import { Discord } from '../chat/stand-ins/discord.ts';
import { Slack } from '../chat/stand-ins/slack.ts';
import { Telegram } from '../chat/stand-ins/telegram.ts';
import { parlour } from '../conversations/scene.ts';
import { call, mcpClient } from '../gate/agents.ts';
import { DONE, edges, publish } from '../goals/graphs.ts';
import { eventually } from '../support/wait.ts';

// `owner` keeps MARKER in a private note, and their runs copy it into every kind of content.
const MARKER = 'marker-7f3a9c';
const NOTE = '${{ steps.notes.items[0].text }}';
const READ_NOTES = { id: 'notes', tool: 'memory.list' };
const USERS = { owner: 1, lead: 2, approver: 3, operator: 4, viewer: 5 };
const OUTSIDERS = ['agent', 'viewer', 'approver', 'operator'];

const telegram = new Telegram();
const CHATS = [new Slack(), new Discord(), telegram];
const getAccounts = (user: number) => Object.fromEntries(CHATS.map((chat) => [chat.name, chat.account(user)]));
beforeAll(() => Promise.all(CHATS.map((chat) => chat.start())));
afterAll(() => CHATS.forEach((chat) => chat.close()));

const scene = parlour(
  () => ({
    members: {
      owner: { role: 'operator', ...getAccounts(USERS.owner) },
      lead: { role: 'approver', ...getAccounts(USERS.lead) },
      approver: { role: 'approver', ...getAccounts(USERS.approver) },
      operator: { role: 'operator', ...getAccounts(USERS.operator) },
      viewer: { role: 'viewer', ...getAccounts(USERS.viewer) },
      agent: { role: 'agent', capabilities: ['read', 'orchestration.resolve_wait'] },
    },
    tools: [{ match: 'http.post', approval: { approvers: ['lead'] } }],
    channels: {
      ...Object.fromEntries(CHATS.map((chat) => [chat.name, chat.config()])),
      routes: [{ automation: 'payroll', to: ['lead'] }],
    },
  }),
  {
    prepare: (server) =>
      Object.assign(server.env, {
        TOLLGATE_LOG_LEVEL: 'debug',
        OTEL_EXPORTER_OTLP_ENDPOINT: scene.world.url,
        OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
        OTEL_BSP_SCHEDULE_DELAY: '200',
      }),
  },
);

/** The ids of the private records, by what each demonstrates. */
const ids: Record<string, string> = {};

beforeAll(async () => {
  const { server, world, get, post, script } = scene;
  for (const chat of CHATS) chat.tollgate = server.url;
  const [owner, lead] = [await server.as('owner'), await server.as('lead')];
  ids.note = (await owner.memory.add({ text: MARKER })).id;
  const startRun = (steps: object[], more = {}, input = {}) =>
    server.run({ steps: [READ_NOTES, ...steps], ...more }, input, owner);
  const findWait = async (run_id: string) =>
    (await eventually(async () => (await owner.waits.list({ run_id })).items[0])).id;
  const approval = { title: NOTE, summary: NOTE, fields: { note: NOTE } };
  const write = post('work', '/write', { note: NOTE }, { approval });

  scene.answer(`/${MARKER}`, ...Array(20).fill(404));
  const failingRead = get('work', `/${NOTE}`);
  ids.failedRun = await startRun([failingRead], {
    notify: [{ when: ['failed'], to: [...CHATS.map(({ name }) => name), 'viewer', 'owner'] }],
  });
  ids.succeededRun = await startRun(
    [
      get('work', '/read?q=${{ item }}', { for_each: [NOTE] }),
      { id: 'keep', tool: 'memory.store', args: { text: NOTE } },
    ],
    { inputs: { secret: { type: 'string' } }, output: NOTE },
    { secret: MARKER },
  );
  ids.ruleApproval = (await server.ended(ids.succeededRun)).steps.at(-1).approval_id;
  ids.agentRun = await startRun([{ id: 'work', agent: { prompt: `${script(say(MARKER)).prompt} ${NOTE}` } }]);

  const wait = { id: 'work', wait: { condition: NOTE } };
  const escalation = { timeout: '1ms', on_timeout: 'escalate', escalate_to: ['viewer'] };
  ids.waitingRun = await startRun([{ ...wait, wait: { ...wait.wait, ...escalation } }]);
  ids.openWait = await findWait(ids.waitingRun);
  ids.wokenWait = await findWait(await startRun([wait]));
  await owner.waits.resolve(ids.wokenWait, { payload: MARKER });

  ids.gatedRun = await startRun([write]);
  ids.pendingApproval = (await server.gate(ids.gatedRun)).id;
  ids.rejectedRun = await startRun([write]);
  ids.rejectedApproval = (await server.gate(ids.rejectedRun)).id;
  await lead.approvals.decide(ids.rejectedApproval, { decision: 'reject', reason: MARKER });
  const { id: approval_id } = await server.gate(await startRun([write]));
  ids.grant = (await lead.grants.create({ approval_id, when: `args.json.note == "${MARKER}"`, reason: MARKER })).id;

  world.on(`/lost/${MARKER}`, (_, response) => ({ error: MARKER, status: (response.statusCode = 500) }));
  ids.uncertainRun = await startRun([post('work', `/lost/${NOTE}`)]);
  await lead.approvals.decide((await server.gate(ids.uncertainRun)).id, { decision: 'approve' });
  ids.uncertainApproval = (await server.gate(ids.uncertainRun)).id;

  // A retry on a version that no longer reads notes keeps the copy of a discarded step, which holds the marker.
  const undo = post('undo', '/undo', { note: NOTE });
  ids.retriedRun = await startRun([failingRead], { name: 'retried', on_failure: [undo] });
  await lead.approvals.decide((await server.gate(ids.retriedRun)).id, { decision: 'approve' });
  await server.ended(ids.retriedRun);
  await server.admin.automations.save('retried', { name: 'retried', steps: [get('work', '/read')] });
  await owner.runs.retry(ids.retriedRun, { version: 'latest' });
  expect(JSON.stringify((await server.ended(ids.retriedRun)).steps.find((step) => step.discarded))).toContain(MARKER);

  const startGoal = async (secondNode: object, edge: object) => {
    const nodes = {
      first: { steps: [READ_NOTES], artifact: { type: 'note', value: NOTE } },
      second: secondNode,
      done: DONE,
    };
    const orchestration = await publish(server, nodes, edges('first ok second', ['second ok done', edge]));
    return (await owner.goals.start({ orchestration, objective: MARKER })).id;
  };
  const edgeApproval = { approvers: ['lead'], title: '${{ artifact.value }}' };
  ids.gatedGoal = await startGoal(
    { artifact: { type: 'note', value: '${{ artifact.value }}' } },
    { approval: edgeApproval },
  );
  ids.handoffApproval = (
    await eventually(async () => (await owner.approvals.pending({ goal_id: ids.gatedGoal })).items[0])
  ).id;
  ids.failedGoal = await startGoal({ steps: [get('work', '/${{ artifact.value }}')] }, {});
  ids.goalRun = (await owner.goals.wait(ids.failedGoal)).run_id;

  const turn = await owner.conversations.start(
    `${script(proposeCall(scene.pay('/write', { note: MARKER }))).prompt} ${MARKER}`,
  );
  ids.conversation = turn.conversation_id;
  ids.conversationRun = await eventually(async () => (await owner.conversations.turn(ids.conversation, 1)).run_id);
  ids.conversationApproval = (await server.gate(ids.conversationRun)).id;
  await Promise.all([ids.failedRun, ids.agentRun, ids.rejectedRun].map((id) => server.ended(id)));
});

/** Every request to one route that names a private record, and one that names none. */
function createRequests({ method, path, query }: any) {
  const queryKeys = Object.keys(query?.shape ?? {});
  const queries = path === '/events/stream' ? [] : ['', ...(queryKeys.includes('all') ? ['all=true'] : [])];
  const values = { step_id: 'work', number: '1', version: '1' };
  return (path.includes('{id}') || method !== 'get' ? Object.values(ids) : ['']).flatMap((id) => {
    const url = path.replaceAll(/\{(\w+)\}/g, (_, name) => values[name] ?? (id || 'none'));
    const body = {
      '/approvals/{id}/decision': { decision: 'approve' },
      '/approvals/decisions': { decision: 'approve', ids: [id] },
      '/grants': { approval_id: id },
      '/memory/search': { query: 'marker' },
      '/policy/explain': { tool: 'http.post', args: {}, run_id: id },
    }[path];
    if (method !== 'get' && !body && !path.includes('{id}') && id !== ids.note) return [];
    return queries.map((search) => ({ url: `${url}?${search}`, body: method === 'get' ? undefined : (body ?? {}) }));
  });
}

/** The ids of the routes whose responses to `member` contain the marker. */
async function findRoutesWithMarker(member: string, routes: typeof ROUTES): Promise<string[]> {
  const token = await scene.server.tokenOf(member);
  const routeIds = [];
  for (const route of routes) {
    const responses = await Promise.all(
      createRequests(route).map(({ url, body }) =>
        scene.server.request(route.method.toUpperCase(), url, { token, body }),
      ),
    );
    expect(responses.filter(({ status }) => status >= 500)).toEqual([]);
    if (responses.some(({ text }) => text.includes(MARKER))) routeIds.push(route.id);
  }
  return routeIds;
}

async function findToolsWithMarker(member: string, tools: typeof OWN_TOOLS): Promise<string[]> {
  const client = await mcpClient(scene.server, member);
  const names = [];
  for (const { name, input } of tools) {
    const idKeys = Object.keys((input as any).shape).filter((key) => key.endsWith('_id') && key !== 'source_run_id');
    const defaults = { idempotency_key: name, decision: 'approve', action: 'pause', wait: 0 };
    const fixedArgs = Object.entries(defaults).filter(([key]) => key in (input as any).shape);
    const results = await Promise.all(
      (idKeys.length > 0 ? Object.values(ids) : ['']).map((id) =>
        call(client, name, Object.fromEntries([...fixedArgs, ...idKeys.map((key) => [key, id])])),
      ),
    );
    if (JSON.stringify(results).includes(MARKER)) names.push(name);
  }
  await client.close();
  return names;
}

const READ_ROUTES = ROUTES.filter(({ method }) => method === 'get');
const READ_TOOLS = OWN_TOOLS.filter(({ input }) => !('idempotency_key' in (input as any).shape));
const APPROVAL_ROUTES = ['listPendingApprovals', 'getApproval', 'listGrants', 'getGrant', 'getGoalRecovery'];

it.each(['owner', 'admin'])('shows the content to %s', async (member) => {
  expect(await findRoutesWithMarker(member, READ_ROUTES)).toEqual(
    expect.arrayContaining([
      ...APPROVAL_ROUTES,
      ...['listRuns', 'getRun', 'listRunItems', 'getTranscript', 'listWaits', 'getWait'],
      ...['listGoals', 'getGoal', 'listGoalRuns', 'listGoalArtifacts', 'listGoalHandoffs'],
    ]),
  );
  expect(await findToolsWithMarker(member, READ_TOOLS)).toEqual([
    'goal_get',
    'goal_artifacts',
    'run_get',
    'wait_inspect',
  ]);
});

it('shows an approver the approvals that ask them, and nothing else of the run', async () => {
  expect((await findRoutesWithMarker('lead', READ_ROUTES)).sort()).toEqual(APPROVAL_ROUTES.toSorted());
  const lead = await scene.server.as('lead');
  expect(await lead.approvals.get(ids.pendingApproval)).toMatchObject({
    title: MARKER,
    args: { json: { note: MARKER } },
  });
  expect(await lead.approvals.get(ids.ruleApproval)).toMatchObject({ args: null, content_hidden: true });
});

it.each(OUTSIDERS)('shows %s no content through any route or MCP tool that reads', async (member) => {
  expect(await findRoutesWithMarker(member, READ_ROUTES)).toEqual([]);
  expect(await findToolsWithMarker(member, READ_TOOLS)).toEqual([]);
  expect(await (await scene.server.as(member)).runs.get(ids.failedRun)).toMatchObject({
    status: 'failed',
    error: { step: 'work', message: '[private]' },
    content_hidden: true,
  });
});

it('confirms no guess through a filter, a payload, a grant or an explanation', async () => {
  const [owner, operator] = [await scene.server.as('owner'), await scene.server.as('operator')];
  expect((await owner.waits.list({ key: MARKER })).items).toHaveLength(2);
  expect(await operator.waits.list({ key: MARKER, limit: 1 })).toEqual({ items: [], next_cursor: null });

  const { run_id, tool, args } = await owner.approvals.get((await owner.grants.get(ids.grant)).approval_id);
  const probes = [
    (guess: string) => operator.waits.resolve(ids.wokenWait, { payload: guess }),
    (guess: string) => operator.grants.create({ approval_id: ids.ruleApproval, when: `args.text == "${guess}"` }),
    (guess: string) => operator.policy.explain({ tool, run_id, args: { ...args, json: { note: guess } } }),
  ];
  for (const probe of probes) {
    const [right, wrong] = await Promise.all(
      [MARKER, 'wrong'].map((guess) => probe(guess).catch(({ problem }) => problem)),
    );
    expect(right).toEqual(wrong);
  }
});

describe.each(CHATS)('on $name', (chat) => {
  const sendCommand = (user: number, name: string, text = '') => replyTo(chat.commandOf(user, name, text)());
  const findChatsWith = (text: string) =>
    new Set(chat.messages.filter((message) => JSON.stringify(message).includes(text)).map((message) => message.chat));

  it('shows no content in the reply to any command', async () => {
    const { failedRun, succeededRun, rejectedRun, rejectedApproval, conversationRun } = ids;
    for (const user of [USERS.viewer, USERS.approver]) {
      for (const name of COMMAND_NAMES.filter((one) => !['plan', 'mcp', 'login'].includes(one))) {
        const targets = ['status', 'rework'].includes(name)
          ? [failedRun, succeededRun, rejectedRun, rejectedApproval, conversationRun]
          : [];
        for (const text of ['', ...targets.map((id) => `${id} why`)])
          expect(await sendCommand(user, name, text)).not.toContain(MARKER);
      }
    }
  });

  it('posts content only to the direct chats of those who may read it', async () => {
    expect(await chat.card(ids.pendingApproval, MARKER)).toMatchObject({ chat: chat.directChat(USERS.lead) });
    const hasMessage = (destination: string, text: string) =>
      chat.messages.some((message) => message.chat === destination && message.text.includes(text));
    await eventually(() => hasMessage(chat.channel, ids.failedRun) && hasMessage(chat.directChat(USERS.owner), MARKER));
    await eventually(() => [ids.failedRun, ids.openWait].every((id) => hasMessage(chat.directChat(USERS.viewer), id)));
    await sendCommand(USERS.owner, 'status', ids.succeededRun);
    expect(findChatsWith(MARKER)).toEqual(new Set([USERS.lead, USERS.owner].map((user) => chat.directChat(user))));
  });

  it('shows a group nothing of an automation that is routed to direct messages', async () => {
    const [title, output] = [`title-${chat.name}`, `output-${chat.name}`];
    const steps = [scene.post('pay', '/payroll', {}, { approval: { title } })];
    await scene.server.admin.automations.save('payroll', { name: 'payroll', steps, output });
    const [run_id] = /run_\w+/.exec(await sendCommand(USERS.operator, 'run', 'payroll'));
    const { id } = await scene.server.gate(run_id);
    const publicApproval = await scene.server.gate(await scene.server.run({ steps: [scene.post('pay', '/public')] }));

    const pendingReply = await sendCommand(USERS.lead, 'pending');
    await (await scene.server.as('lead')).approvals.decide(id, { decision: 'approve', reason: title });
    await scene.server.ended(run_id);
    const replies = [pendingReply];
    for (const [name, text] of [
      ['status', run_id],
      ['status', ''],
      ['rework', `${id} why`],
    ])
      replies.push(await sendCommand(USERS.lead, name, text));

    expect(pendingReply).toContain(publicApproval.id);
    expect(await sendCommand(USERS.lead, 'status', publicApproval.run_id)).toContain('pay is waiting');
    // Only Telegram's replies are posted to the group. The others are ephemeral.
    expect(replies.map((reply) => new RegExp(`${title}|${output}|payroll`).test(reply))).toEqual(
      replies.map(() => chat !== telegram),
    );
    await eventually(() => findChatsWith(output).has(chat.directChat(USERS.operator)));
    expect([...findChatsWith(title), ...findChatsWith(output)]).not.toContain(chat.channel);
  });
});

it.each(OUTSIDERS)('shows %s no content through any route or MCP tool that writes', async (member) => {
  expect(
    await findRoutesWithMarker(
      member,
      ROUTES.filter(({ method }) => method !== 'get'),
    ),
  ).toEqual([]);
  expect(await findToolsWithMarker(member, OWN_TOOLS)).toEqual([]);
});

it('puts no content in events, the stream, receipts, logs or traces', async () => {
  const { server, world } = scene;
  const { id: lastTokenId } = await server.admin.tokens.create('viewer');
  const events = [];
  for await (const event of server.admin.events.stream({ cursor: '0' }))
    if (events.push(event) && event.data.token_id === lastTokenId) break;
  const receipts = (await server.request('GET', '/receipts/export')).text;
  await server.kill('SIGTERM');
  const traces = world
    .calls('/v1/traces')
    .map(({ text }) => text)
    .join();

  for (const text of [JSON.stringify(events), receipts, traces]) expect(text).toContain(ids.rejectedRun);
  expect(server.process.stderr).toContain('A request ended');
  const surfaces = {
    events: JSON.stringify(events),
    receipts,
    traces,
    log: server.process.stdout + server.process.stderr,
  };
  expect(Object.keys(surfaces).filter((name) => surfaces[name].includes(MARKER))).toEqual([]);
});
