import { renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { desk, say } from '../agents/desk.ts';
import { eventually } from '../support/wait.ts';
import { virtualNow } from './compressed-clock.js';
import { DONE, edges, goalsOn } from './graphs.ts';

const DAY = 86_400_000;
let clock = { skipped: 0, since: 0, flight: 0 };
const setClock = (server) =>
  renameSync(server.write('next.json', JSON.stringify(clock)), join(server.folder, 'clock/now.json'));

const s = desk(
  () => ({ webhooks: { ci: { scheme: 'bearer', secret: 'the-webhook-secret-of-ci', key: '${{ body.build }}' } } }),
  {
    prepare(server) {
      const CLOCK_FILE = server.write('clock/now.json', JSON.stringify(clock));
      Object.assign(server.env, {
        CLOCK_FILE,
        NODE_OPTIONS: `--import=${pathToFileURL(resolve('test/goals/compressed-clock.js'))}`,
      });
    },
  },
);
const { start, until, asked } = goalsOn(() => s.server);

async function pass(days: number) {
  clock = { skipped: clock.skipped + clock.flight, since: Date.now(), flight: days * DAY };
  setClock(s.server);
  await eventually(() => virtualNow(clock) >= Date.now() + clock.skipped + clock.flight - 1000);
}

it('plans, executes, verifies and replans for 180 days, through every kind of wait, a raise and three crashes', async () => {
  const planner = s.script(
    [1, 2, 3].map((round) => say(`Plan ${round}`, { usage: { prompt_tokens: 500, completion_tokens: 1000 } })),
  );
  const id = await start(
    {
      plan: { steps: [planner.step({ tools: [] })], artifact: { type: 'plan', value: '${{ steps.work.text }}' } },
      sign_off: { wait: { approval: { title: '${{ artifact.value }}', expires_after: '7d' } } },
      execute: {
        steps: [
          s.post('deploy', '/deploy', '${{ artifact }}'),
          { id: 'built', wait: { webhook: 'ci', key: '${{ artifact.value }}', timeout: '14d' } },
        ],
        artifact: { type: 'build', value: '${{ steps.built.body.build }}' },
      },
      soak: { wait: { timer: '30d' } },
      audit: { wait: { condition: 'audited', schema: { type: 'object', required: ['passed'] }, timeout: '30d' } },
      verify: {
        steps: [
          {
            id: 'report',
            tool: 'file.write',
            args: { path: 'report.txt', text: '${{ artifact.value }} passed' },
            if: 'goal.wait.payload.passed',
          },
        ],
        transition: "${{ goal.wait.payload.passed ? 'verified' : 'replan' }}",
        artifact: { type: 'report', path: 'report.txt' },
      },
      done: { ...DONE, artifact_type: 'report' },
    },
    edges(
      'plan planned sign_off',
      'sign_off woken execute',
      'execute built soak',
      'soak woken audit',
      'audit woken verify',
      'verify replan plan',
      'verify verified done',
    ),
    { policy: { max_hops: 20, deadline: '200d', max_tokens: 3500, max_cost: 1 } },
  );
  s.server.write('workspace/report.txt', 'Not verified');
  const { goals, waits } = s.server.admin;
  const at = (node: string) => eventually(async () => (await goals.list()).items.find((goal) => goal.node === node));
  const crash = () => s.server.kill().then(() => s.server.boot());

  for (const round of [1, 2, 3]) {
    if (round === 3) await s.approve(await asked(id, 'budget'), { choice: 'raise' });
    const signOff = await asked(id, 'wait');
    expect(signOff.title).toBe(`Plan ${round}`);
    await pass(2);
    if (round === 1) await crash();
    await s.approve(signOff);
    await s.approve(await asked(id, 'step'));

    await eventually(async () => (await goals.waits(id, { status: 'waiting' })).items[0]?.kind === 'webhook');
    await pass(10);
    await s.server.request('POST', '/webhooks/ci', {
      token: 'the-webhook-secret-of-ci',
      body: { build: `Plan ${round}` },
    });

    await at('soak');
    await pass(29);
    expect((await goals.get(id)).node).toBe('soak');
    // This timer falls due while no worker runs.
    if (round === 2) await s.server.kill();
    await pass(1);
    if (round === 2) await s.server.boot();

    const { wait_id } = await at('audit');
    await pass(18);
    if (round === 3) await crash();
    await waits.resolve(wait_id, { payload: { passed: round === 3 } });
  }
  await s.approve(await asked(id, 'step'));

  const goal = await until(id);
  expect(goal).toMatchObject({ status: 'completed', hops: 17, spend: { tokens: 4500 } });
  expect(Math.floor((Date.parse(goal.ended_at) - Date.parse(goal.started_at)) / DAY)).toBe(180);
  expect((await goals.artifacts(id)).items.at(-1)).toMatchObject({
    type: 'report',
    digest: expect.stringMatching(/^sha256:/),
  });
  expect(s.server.read('workspace/report.txt')).toBe('Plan 3 passed');
  expect([planner.requests.length, s.sent('/deploy').map(({ value }) => value)]).toEqual([
    3,
    ['Plan 1', 'Plan 2', 'Plan 3'],
  ]);
}, 300_000);
