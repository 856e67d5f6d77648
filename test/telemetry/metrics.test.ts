import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import getPort from 'get-port';
import { parse } from 'yaml';
import { desk, say } from '../agents/desk.ts';
import { withTemporal } from '../durability/scene.ts';
import { DONE, edges, goalsOn, LIST } from '../goals/graphs.ts';
import { eventually } from '../support/wait.ts';

const port = await getPort({ host: '127.0.0.1', port: Array.from({ length: 20 }, () => randomInt(10_000, 20_000)) });
const ACME_TOKEN = 'the-admin-token-of-acme';
const on = desk(
  () => ({
    members: { coder: { role: 'agent' } },
    tools: [{ match: 'look', effect: 'read' }],
    budgets: { day: { max_cost: 50, max_tokens: 1_000_000 } },
    tenants: { acme: { config: 'acme/tollgate.yaml', admin_token: ACME_TOKEN } },
  }),
  {
    env: { TOLLGATE_METRICS_ADDRESS: String(port) },
    prepare: (server) => server.write('acme/tollgate.yaml', { tenant: { org_id: 'acme' } }),
  },
);
const [HOME, ACME] = ['local/default/default', 'acme/default/default'];

async function scrape() {
  const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  const samples = [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = '', value]) => ({
    name,
    labels: Object.fromEntries([...labels.matchAll(/(\w+)="([^"]*)"/g)].map((pair) => pair.slice(1))),
    value: Number(value),
  }));
  /** The sum of one of Tollgate's own metrics. NaN if it has no such series. */
  const of = (metric: string, wanted = {}): number => {
    const found = samples.filter(
      ({ name, labels }) =>
        name === `tollgate_${metric}` &&
        Object.entries({ tenant: HOME, ...wanted }).every(([label, value]) => labels[label] === value),
    );
    return found.length > 0 ? found.reduce((sum, { value }) => sum + value, 0) : NaN;
  };
  return { text, samples, of };
}

it('starts each counter at zero, for every tenant, and only on its own port', async () => {
  const { of } = await scrape();
  for (const tenant of [HOME, ACME]) {
    expect(of('runs_ended_total', { tenant, outcome: 'failed' })).toBe(0);
    expect(of('approval_oldest_age_seconds', { tenant })).toBe(0);
    expect(of('store_up', { tenant })).toBe(1);
  }
  expect(of('day_cost_limit')).toBe(50);
  expect(of('day_cost_limit', { tenant: ACME })).toBeNaN();
  expect((await on.server.request('GET', '/metrics')).status).toBe(404);
  expect((await fetch(`http://127.0.0.1:${port}/runs`)).status).toBe(404);
});

it('follows approvals from their asking to their outcome, and counts a raced decision once', async () => {
  const gates = [];
  for (const path of ['/first', '/second'])
    gates.push(await on.server.gate(await on.server.run({ steps: [on.post('a', path)] })));
  const age = () => (Date.now() - Date.parse(gates[0].requested_at)) / 1000;
  const [least, waiting, most] = [age(), await scrape(), age()];
  expect(['approvals_pending', 'runs_open', 'runs_started_total'].map((name) => waiting.of(name))).toEqual([2, 2, 2]);
  expect(waiting.of('approvals_requested_total', { source: 'step' })).toBe(2);
  expect(waiting.of('approval_oldest_age_seconds')).toBeGreaterThanOrEqual(least);
  expect(waiting.of('approval_oldest_age_seconds')).toBeLessThanOrEqual(most);
  expect(waiting.of('approvals_pending', { tenant: ACME })).toBe(0);

  await Promise.allSettled([on.approve(gates[0]), on.approve(gates[0]), on.reject(gates[1]), on.reject(gates[1])]);
  let waited = 0;
  for (const { id, run_id, requested_at } of gates) {
    await on.server.ended(run_id);
    waited +=
      Date.parse((await on.server.admin.approvals.get(id)).winning_decision.decided_at) - Date.parse(requested_at);
  }
  const { of } = await scrape();
  expect(['succeeded', 'rejected'].map((outcome) => of('runs_ended_total', { outcome }))).toEqual([1, 1]);
  expect(['approved', 'rejected'].map((outcome) => of('approvals_settled_total', { outcome }))).toEqual([1, 1]);
  expect([of('approvals_pending'), of('runs_open'), of('decision_latency_seconds_count')]).toEqual([0, 0, 2]);
  expect(of('decision_latency_seconds_sum')).toBeCloseTo(waited / 1000, 3);
});

it('shows an uncertain write until someone answers for it', async () => {
  on.answer('/doubtful', 502);
  const id = await on.server.run({ steps: [on.post('a', '/doubtful')] });
  await on.approve(await on.server.gate(id));
  const question = await on.server.gate(id);
  expect((await scrape()).of('uncertain_writes_pending')).toBe(1);
  await on.approve(question, { choice: 'fail' });
  expect((await scrape()).of('uncertain_writes_pending')).toBe(0);
});

it('counts spend, goals and what policy decides', async () => {
  const { spend } = await on.finish({ steps: [on.script([say('Done.')]).step()] });
  const { start, until } = goalsOn(() => on.server);
  await until(
    await start({ work: { steps: [LIST], transition: 'on' }, done: DONE }, edges('work on done')),
    'completed',
  );
  const token = await on.server.tokenOf('coder');
  const ask = (tool: string) => on.server.request('POST', '/gate/tool-call', { token, body: { tool, args: {} } });
  await Promise.all(['look', 'look', 'look', 'unlisted'].map(ask));

  const { of } = await scrape();
  expect([of('model_tokens_total'), of('day_tokens')]).toEqual([110, 110]);
  expect([of('model_cost_total'), of('day_cost')]).toEqual([spend.cost, spend.cost]);
  expect([of('goals_started_total'), of('goals_ended_total', { outcome: 'completed' })]).toEqual([1, 1]);
  expect(['allow', 'deny'].map((decision) => of('policy_decisions_total', { decision }))).toEqual([3, 1]);
});

it('labels requests by tenant and route, never by what the caller wrote', async () => {
  for (const n of [1, 2, 3]) {
    await on.server.request('GET', `/runs/made-up-${n}`, { token: ACME_TOKEN });
    await on.server.request('PROPFIND', `/made-up-${n}`);
    await on.server.request('POST', `/t/made-up-${n}/webhooks/made-up-${n}`);
    await on.server.request('POST', `/t/acme/webhooks/made-up-${n}`);
  }
  const { of, text } = await scrape();
  expect(of('http_requests_total', { tenant: ACME, method: 'GET', route: '/runs/{id}', status: '404' })).toBe(3);
  expect(of('http_requests_total', { tenant: 'none', method: 'OTHER', route: 'unmatched' })).toBe(3);
  expect(of('http_requests_total', { tenant: ACME, route: '/webhooks/{name}' })).toBe(3);
  expect(text).not.toContain('made-up');
});

it('serves every metric and label that the dashboard and the alerts name', async () => {
  // The SDK has no series for a kind of failure until it has had one.
  const taskQueue = (await scrape()).samples.find(({ labels }) => labels.task_queue?.startsWith('tollgate')).labels
    .task_queue;
  const faulty = ['no-such-workflow', 'run', 'conversation'];
  await withTemporal(on.server, async ({ workflow }) => {
    for (const type of faulty) await workflow.start(type, { taskQueue, workflowId: type });
  });

  const read = (file: string) => parse(readFileSync(`infra/helm/tollgate/files/${file}`, 'utf8'));
  const { panels, templating } = read('dashboard.json');
  const queries: string[] = [
    ...panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr)),
    ...templating.list.filter(({ type }) => type === 'query').map(({ query }) => query),
    ...read('alerts.yaml').groups.flatMap(({ rules }) => rules.map(({ expr }) => expr)),
  ];
  const ofPrometheus = ['job', 'instance', 'namespace'];
  const named = queries.flatMap((query) => {
    const groupedBy = [...query.matchAll(/\bby \((.*?)\)/g)].flatMap(([, labels]) => labels.split(', '));
    return [...query.matchAll(/\b((?:tollgate|temporal|process|nodejs)_\w+)(?:\{(.*?)\})?/g)].map(
      ([, name, filter]) => ({
        name,
        labels: [
          ...(name === 'tollgate_info' && query.includes('on (job') ? [] : groupedBy),
          ...(filter?.match(/\w+(?=[=!])/g) ?? []),
        ].filter((one) => !ofPrometheus.includes(one)),
      }),
    );
  });
  expect(named.length).toBeGreaterThan(50);
  await eventually(async () => {
    const { samples } = await scrape();
    const isServed = ({ name, labels }) =>
      samples.some((sample) => sample.name === name && labels.every((label) => label in sample.labels));
    expect(named.filter((metric) => !isServed(metric))).toEqual([]);
    return true;
  });
  await withTemporal(on.server, ({ workflow }) => Promise.all(faulty.map((id) => workflow.getHandle(id).terminate())));
});

it('shows the outbox fall behind while Temporal does not answer', async () => {
  const { pid } = JSON.parse(on.server.read('.tollgate/temporal.json'));
  process.kill(pid, 'SIGSTOP');
  try {
    await on.server.run({ steps: [on.get('a', '/late')] });
    await eventually(async () => (await scrape()).of('outbox_lag_seconds') > 1.5);
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  await eventually(async () => (await scrape()).of('outbox_messages') === 0);
  expect((await scrape()).of('outbox_lag_seconds')).toBe(0);
});
