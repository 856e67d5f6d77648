import { randomUUID } from 'node:crypto';
import { sign } from '@octokit/webhooks-methods';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { deliver, eventsOf, PAYMENTS, refusalOf, SECRET, unique, waitOf } from '../waits/scene.ts';

const STANDARD = `whsec_${Buffer.from(SECRET).toString('base64')}`;
const SCHEMES = ['bearer', 'github', 'stripe', 'standard-webhooks'];
const scene = stage(() => ({
  webhooks: {
    ...Object.fromEntries(
      SCHEMES.map((scheme) => [scheme, { scheme, secret: scheme === 'standard-webhooks' ? STANDARD : SECRET }]),
    ),
    payments: PAYMENTS,
    alerts: { scheme: 'bearer', secret: SECRET, id: '${{ body.uid }}' },
  },
}));

/** Each provider's own library signs. */
const SIGNERS = {
  bearer: (_: string, id: string) => ({ authorization: `Bearer ${SECRET}`, 'idempotency-key': id }),
  github: async (body: string, id: string) => ({
    'x-hub-signature-256': await sign(SECRET, body),
    'x-github-delivery': id,
    'x-github-event': 'push',
  }),
  stripe: (payload: string, _: string, at = Date.now()) => ({
    'stripe-signature': Stripe.webhooks.generateTestHeaderString({
      payload,
      secret: SECRET,
      timestamp: Math.floor(at / 1000),
    }),
  }),
  'standard-webhooks': (body: string, id: string, at = Date.now()) => ({
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(at / 1000)),
    'webhook-signature': new Webhook(STANDARD).sign(id, new Date(at), body),
  }),
};
const post = (webhook: string, body: string, headers: object) =>
  scene.server.request('POST', `/webhooks/${webhook}`, { body, headers, token: null });
const inputOf = async (run_id: string) => (await scene.server.admin.runs.get(run_id)).input as any;
const save = (name: string, automation: object) =>
  scene.server.admin.automations.save(name, { name, steps: [{ id: 'w', wait: { timer: '1d' } }], ...automation });

beforeAll(() =>
  save('mirror', {
    inputs: { all: {} },
    triggers: SCHEMES.map((webhook) => ({
      webhook,
      input: { all: { body: '${{ body }}', headers: '${{ headers }}', event: '${{ event }}' } },
    })),
  }),
);

describe.each(SCHEMES)('a %s webhook', (scheme) => {
  it('starts one run for an event however often it comes, and shows it no credential', async () => {
    const id = randomUUID();
    const body = JSON.stringify({
      id,
      type: 'push',
      note: `é ${SECRET} \${{ 1 + 1 }}`.replace(scheme === 'standard-webhooks' ? SECRET : '\0', STANDARD),
    });
    const headers = await SIGNERS[scheme](body, id);
    const answers = await Promise.all(
      [1, 2, 3].map(() => post(scheme, body, { ...headers, cookie: 'a=b', 'x-region': 'eu' })),
    );
    expect(answers.map(({ status, json }) => `${status} ${json.duplicate}`).sort()).toEqual([
      '202 false',
      '202 true',
      '202 true',
    ]);
    expect(new Set(answers.flatMap(({ json }) => json.runs)).size).toBe(1);

    const { all } = await inputOf(answers[0].json.runs[0]);
    expect(all).toMatchObject({
      event: { id, type: 'push' },
      body: { note: 'é [hidden] ${{ 1 + 1 }}' },
      headers: { 'x-region': 'eu' },
    });
    expect(Object.keys(all.headers).join()).not.toMatch(/signature|authorization|cookie/);
  });

  it('refuses what is unsigned, altered or signed with a member’s token, and remembers nothing of it', async () => {
    const id = randomUUID();
    const body = JSON.stringify({ id });
    const headers = await SIGNERS[scheme](body, id);
    const tries = [post(scheme, body, {}), post(scheme, body, { authorization: `Bearer ${scene.server.token}` })];
    if (scheme !== 'bearer') tries.push(post(scheme, `${body} `, headers), post(scheme, '', headers));
    if (scheme.startsWith('st')) tries.push(post(scheme, body, SIGNERS[scheme](body, id, Date.now() - 600_000)));
    for (const { status } of await Promise.all(tries)) expect(status).toBe(401);
    expect((await post(scheme, body, headers)).json.duplicate).toBe(false);
  });
});

it('reads GitHub’s form encoding, and keeps its long ids exact', async () => {
  const body = new URLSearchParams({ payload: '{"id": 12345678901234567890, "text": "a+b&c"}' }).toString();
  const headers = {
    ...(await SIGNERS.github(body, randomUUID())),
    'content-type': 'application/x-www-form-urlencoded',
  };
  const { all } = await inputOf((await post('github', body, headers)).json.runs[0]);
  expect(JSON.stringify(all.body)).toBe('{"id":12345678901234567890,"text":"a+b&c"}');
});

it('takes any of Stripe’s signatures while a secret is being rolled', async () => {
  const body = JSON.stringify({ id: randomUUID() });
  const header = SIGNERS.stripe(body, '')['stripe-signature'].replace(',', `,v1=${'0'.repeat(64)},`);
  expect((await post('stripe', body, { 'stripe-signature': `${header},v0=ff` })).status).toBe(202);
});

it('says what is wrong with a delivery', async () => {
  const headers = { authorization: `Bearer ${SECRET}`, 'content-type': 'application/json' };
  const bodies = ['{"a":', `${'['.repeat(5000)}${']'.repeat(5000)}`, `"${'x'.repeat(2_200_000)}"`];
  expect(await Promise.all(bodies.map(async (body) => (await post('bearer', body, headers)).status))).toEqual([
    400, 413, 413,
  ]);
  expect((await post('constructor', '{}', headers)).status).toBe(404);
});

it('filters by `if`, and makes an event of each delivery that it cannot use', async () => {
  await save('page', {
    inputs: { host: { type: 'string' } },
    triggers: [{ id: 'down', webhook: 'alerts', if: 'body.state == "down"', input: { host: '${{ body.host }}' } }],
  });
  const alert = async (body: object) => (await deliver(scene.server, body, { webhook: 'alerts' })).json;
  expect(await alert({ state: 'up' })).toMatchObject({ runs: [], skipped: [] });
  for (const body of [{}, { state: 'down', host: 7 }])
    expect((await alert(body)).skipped).toEqual([{ automation: 'page', trigger: 'down', reason: 'error' }]);

  const down = { state: 'down', host: 'db' };
  const answers = [
    await alert(down),
    await alert(down),
    await alert({ ...down, uid: 1 }),
    await alert({ ...down, uid: '1' }),
  ];
  expect(answers.map(({ duplicate }) => duplicate)).toEqual([false, false, false, true]);
  expect(await inputOf(answers[0].runs[0])).toEqual({ host: 'db' });

  await scene.server.admin.triggers.pause('page', 'down');
  expect((await alert(down)).runs).toEqual([]);
  const skips = (await eventsOf(scene.server, 'trigger.skipped')).filter(({ data }) => data.automation === 'page');
  expect(skips.map(({ data }) => data.reason)).toEqual(['error', 'error', 'paused']);
});

it('opens one approval for a repeating alert, whose repeats do not pass for the news that it waits for', async () => {
  await save('refund', {
    inputs: { order: { type: 'string' } },
    triggers: [{ webhook: 'payments', if: "${{ body.type == 'dispute' }}", input: { order: '${{ body.order }}' } }],
    concurrency: { key: '${{ input.order }}' },
    steps: [scene.post('pay', '/refunds'), { id: 'settled', wait: { webhook: 'payments', key: '${{ input.order }}' } }],
    output: '${{ steps.settled.body.type }}',
  });
  const order = unique();
  const dispute = () => deliver(scene.server, { order, type: 'dispute' }, { id: randomUUID() });
  const runs = (await Promise.all(Array.from({ length: 10 }, dispute))).flatMap(({ json }) => json.runs);
  expect(runs).toHaveLength(1);
  expect(await eventsOf(scene.server, 'trigger.skipped', runs[0])).toHaveLength(9);

  await scene.approve(await scene.server.gate(runs[0]));
  await waitOf(scene.server, runs[0]);
  expect((await dispute()).json.waits).toEqual([]);
  await deliver(scene.server, { order, type: 'settled' });
  expect((await scene.server.ended(runs[0])).output).toBe('settled');
});

describe('runs with one concurrency key', () => {
  async function keyed(on_conflict: string, steps: object[] = [{ id: 'ask', wait: { approval: {} } }]) {
    const name = unique();
    await save(name, { inputs: { key: {} }, concurrency: { key: '${{ input.key }}', on_conflict }, steps });
    return (key: unknown = 7) => scene.server.admin.runs.start(name, { input: { key } as any });
  }
  const get = (id: string) => scene.server.admin.runs.get(id);

  it('are refused by `skip`, as is a retry, until the first has ended', async () => {
    const start = await keyed('skip');
    const first = await start();
    expect(await refusalOf(start('7'))).toMatchObject({ status: 409, run_id: first.id });
    expect((await start(8)).queued).toBe(false);
    await scene.reject(await scene.server.gate(first.id));
    await scene.server.ended(first.id);

    const second = await start();
    expect(await refusalOf(scene.server.admin.runs.retry(first.id))).toMatchObject({ status: 409, run_id: second.id });
    await scene.server.admin.runs.cancel(second.id);
    await scene.server.admin.runs.retry(first.id);
    await scene.server.gate(first.id);
    expect(await refusalOf(start())).toMatchObject({ run_id: first.id });
  });

  it('go in order with `queue`, past one that was cancelled, and a retry goes to the back', async () => {
    const start = await keyed('queue');
    const [first, second, third] = [await start(), await start(), await start()];
    expect(third).toMatchObject({ queued: true, status: 'waiting' });
    await scene.server.admin.runs.cancel(second.id);
    await scene.reject(await scene.server.gate(first.id));
    const gate = await scene.server.gate(third.id);
    expect(await scene.server.admin.runs.retry(first.id)).toMatchObject({ queued: true });
    await scene.approve(gate);
    await scene.approve(await scene.server.gate(first.id));
    expect((await scene.server.ended(first.id)).status).toBe('succeeded');
    expect(await eventsOf(scene.server, 'step.*', second.id)).toEqual([]);
  });

  it('never overlap with `replace`, even when the old run’s write is under way', async () => {
    const release = scene.hold('/deploy');
    const start = await keyed('replace', [scene.post('deploy', '/deploy')]);
    const first = await start();
    await scene.approve(await scene.server.gate(first.id));
    await eventually(() => scene.sent('/deploy').length);
    const [second, third] = [await start(), await start()];
    expect(await Promise.all([first, second, third].map(({ id }) => get(id)))).toMatchObject([
      { status: 'cancelled' },
      { status: 'cancelled' },
      { queued: true },
    ]);
    release();
    await scene.server.gate(third.id);
    expect((await get(first.id)).steps[0].status).toBe('succeeded');
  });
});

it('saves from the command line, and reports each mistake in a trigger at its place', async () => {
  const steps = [{ id: 'w', wait: { timer: '1s' } }];
  const good = scene.server.write('yearly.yaml', {
    name: 'yearly',
    triggers: [{ cron: '@yearly', timezone: 'Asia/Tokyo' }],
    steps,
  });
  expect((await scene.server.cli(['save', good])).stdout).toMatch(/yearly is at version 1[^]*-01-01T00:00:00\+09:00/);

  const triggers = [
    { cron: '0 9 * * *', if: 'true', input: { n: 'one' } },
    { webhook: 'paymnts', input: { n: '${{ bdy.n }}', m: 1 } },
    { every: '1h', input: { n: '${{ body.n }}' } },
    { every: '1h' },
  ];
  const concurrency = { key: '${{ input.m }}' };
  const { problems } = await refusalOf(save('faulty', { inputs: { n: { type: 'number' } }, triggers, concurrency }));
  expect(problems.map(({ path }) => path.slice(1).join('.')).sort()).toEqual([
    '0.if',
    '0.input.n',
    '1.input.m',
    '1.input.n',
    '1.webhook',
    '2.input.n',
    '3',
    'key',
  ]);
});
