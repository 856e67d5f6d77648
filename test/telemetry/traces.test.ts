import { randomBytes } from 'node:crypto';
import { call, desk, say } from '../agents/desk.ts';
import { withTemporal } from '../durability/scene.ts';
import { call as callTool, mcpClient } from '../gate/agents.ts';
import { DONE, edges, goalsOn, LIST } from '../goals/graphs.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';

const collector = await startWorld();
collector.on('/v1/traces', (_, response) => void response.end());
afterAll(() => collector.close());

const ARGUMENT = 'an-argument-that-no-span-may-hold';
const on = desk(() => ({ members: { coder: { role: 'agent' } }, tools: [{ match: 'http.get', effect: 'read' }] }), {
  env: {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=the-key-of-the-collector',
    OTEL_SERVICE_NAME: 'gatekeeper',
    OTEL_BSP_SCHEDULE_DELAY: '50',
    TOLLGATE_LOG_LEVEL: 'debug',
  },
});

const flat = (attributes = []) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
// OTLP/JSON omits an empty repeated field, such as `events`.
const spans = () =>
  collector.requests.flatMap(({ json }) =>
    (json?.resourceSpans ?? []).flatMap(({ resource, scopeSpans }) =>
      scopeSpans
        .flatMap((scope) => scope.spans)
        .map((span) => ({ events: [], ...span, facts: flat([...resource.attributes, ...span.attributes]) })),
    ),
  );

function newTrace(flags = '01') {
  const [id, parent] = [randomBytes(16).toString('hex'), randomBytes(8).toString('hex')];
  const all = () => spans().filter(({ traceId }) => traceId === id);
  return {
    ...{ id, parent, all, headers: { traceparent: `00-${id}-${parent}-${flags}` } },
    span: (name: string) => eventually(() => all().find((span) => span.name === name)),
    parentOf: (child) => eventually(() => all().find(({ spanId }) => spanId === child.parentSpanId)),
  };
}

async function startRun({ headers }, steps: object[]): Promise<string> {
  const name = `a-${randomBytes(4).toString('hex')}`;
  await on.server.admin.automations.save(name, { name, steps } as any);
  return (await on.server.request('POST', `/automations/${name}/runs`, { headers, body: {} })).json.id;
}

it('tells a run as one story, from its request to its write in another process', async () => {
  const [story, deciding] = [newTrace(), newTrace()];
  const agent = on.script([call(on.pay('/pay', { note: ARGUMENT })), say(`Paid: ${ARGUMENT}`)]);
  const id = await startRun(story, [on.get('look', `/look?q=${ARGUMENT}`), agent.step()]);
  const gate = await on.server.gate(id);
  await on.server.kill('SIGTERM');
  await on.server.boot();
  const body = { decision: 'approve', reason: ARGUMENT };
  await on.server.request('POST', `/approvals/${gate.id}/decision`, { headers: deciding.headers, body });
  expect((await on.server.ended(id)).status).toBe('succeeded');

  const request = await story.span('POST /automations/{name}/runs');
  expect(request.parentSpanId).toBe(story.parent);
  expect(request.facts).toMatchObject({ 'service.name': 'gatekeeper', 'tollgate.tenant': 'local/default/default' });
  for (const name of ['execute_tool http.get', 'chat small', 'execute_tool http.post']) {
    const activity = await story.parentOf(await story.span(name));
    expect([activity.facts['tollgate.run_id'], activity.parentSpanId]).toEqual([id, request.spanId]);
  }
  expect((await story.span('chat small')).facts['gen_ai.usage.input_tokens']).toBe(100);
  const write = await story.span('execute_tool http.post');
  expect(write.facts['service.instance.id']).not.toBe(request.facts['service.instance.id']);

  const [wait, decision] = [
    await story.span('approval approved'),
    await deciding.span('POST /approvals/{id}/decision'),
  ];
  expect(wait).toMatchObject({ parentSpanId: request.spanId, links: [{ spanId: decision.spanId }] });
  expect(wait.startTimeUnixNano).toBe(`${Date.parse(gate.requested_at)}000000`);
  await eventually(() => story.all().some(({ events }) => events.some(({ name }) => name === 'run.succeeded')));

  expect(on.server.process.stderr).toContain(`"trace_id":"${deciding.id}"`);
  const history = await withTemporal(on.server, ({ workflow }) => workflow.getHandle(id).fetchHistory());
  expect(history.events[0].workflowExecutionStartedEventAttributes.header?.fields ?? {}).toEqual({});
});

it('keeps runs apart whose starts share a commit, and heeds a caller that does not sample', async () => {
  const [unsampled, ...stories] = [newTrace('00'), ...Array.from({ length: 8 }, () => newTrace())];
  await on.server.admin.automations.save('quick', { name: 'quick', steps: [on.get('a', '/quick')] } as any);
  const start = ({ headers }) => on.server.request('POST', '/automations/quick/runs', { headers, body: {} });
  await on.server.ended((await start(unsampled)).json.id);
  for (const [i, { json }] of (await Promise.all(stories.map(start))).entries())
    expect((await stories[i].span('execute_tool http.get')).facts['tollgate.run_id']).toBe(json.id);
  expect(unsampled.all()).toEqual([]);
});

it('puts a goal’s runs in the goal’s trace', async () => {
  const { start, until } = goalsOn(() => on.server);
  const goal = await start({ work: { steps: [LIST], transition: 'on' }, done: DONE }, edges('work on done'));
  await until(goal, 'completed');
  const traceOf = async (name: string) => (await eventually(() => spans().find((span) => span.name === name))).traceId;
  expect(await traceOf(`execute_tool ${LIST.tool}`)).toBe(await traceOf('POST /goals'));
});

it('marks a failed call by its kind alone, in a run and at the gateway', async () => {
  on.answer(`/${ARGUMENT}`, 404, 404);
  const story = newTrace();
  await startRun(story, [on.get('a', `/${ARGUMENT}`)]);
  expect(await story.span('execute_tool http.get')).toMatchObject({ status: { code: 2 }, events: [] });

  const client = await mcpClient(on.server);
  await callTool(client, 'http.get', { url: `${on.world.url}/${ARGUMENT}` });
  await client.close();
  await eventually(() => {
    const requests = spans().filter(({ name }) => name === 'POST /mcp');
    return spans().some(
      ({ facts, parentSpanId }) => facts['error.type'] && requests.some(({ spanId }) => spanId === parentSpanId),
    );
  });
});

it('begins a trace of its own for a traceparent that is not one', async () => {
  expect((await on.server.request('GET', '/me', { headers: { traceparent: `00-${ARGUMENT}` } })).status).toBe(200);
  expect((await eventually(() => spans().find(({ name }) => name === 'GET /me'))).parentSpanId).toBeUndefined();
});

it('sends protobuf by default, flushes as it stops, and never sends an argument or a secret', async () => {
  await on.server.kill('SIGTERM');
  await on.server.boot({ OTEL_EXPORTER_OTLP_PROTOCOL: undefined, OTEL_BSP_SCHEDULE_DELAY: '600000' });
  await on.server.request('GET', `/runs/${ARGUMENT}?q=${ARGUMENT}`);
  await on.server.kill('SIGTERM');
  const { headers, text } = collector.requests.at(-1);
  expect(headers).toMatchObject({ 'content-type': 'application/x-protobuf', 'x-team': 'the-key-of-the-collector' });
  expect(text).toContain('GET /runs/{id}');
  const sent = collector.requests.map((request) => request.text).join();
  for (const secret of [ARGUMENT, on.server.token, 'a-key-that-stays-secret']) expect(sent).not.toContain(secret);
});
