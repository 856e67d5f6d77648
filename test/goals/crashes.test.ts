import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { withTemporal } from '../durability/scene.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { DONE, edges, goalsOn, publish } from './graphs.ts';

const s = stage();
const { start, until, asked } = goalsOn(() => s.server);
const PRELOAD = pathToFileURL(resolve('test/durability/crash-at-commit.js'));

// Each boundary is the commit that stores an event. Each has a goal of its own, whose nodes bear its name.
const BOUNDARIES = ['before', 'after'].flatMap((moment) =>
  [
    ['start', 'goal.entered', 'first'],
    ['source_end', 'step.succeeded', 'first'],
    ['transition', 'goal.transitioned', 'first'],
    ['asking', 'goal.handoff_pending_approval', 'second'],
    ['approved_transition', 'goal.transitioned', 'second'],
  ].map(([name, event, node]) => ({ id: `${moment}_${name}`, moment, event, node })),
);
const names = new Map<string, string>();
const begin = (id: string) =>
  s.server.admin.goals.start({ orchestration: names.get(id), objective: id }, { idempotency_key: id });

beforeAll(async () => {
  for (const { id } of BOUNDARIES) {
    const nodes = {
      [`${id}_first`]: { steps: [{ id: `${id}_first`, tool: 'file.list' }] },
      [`${id}_second`]: {},
      last: { steps: [s.post('pay', `/${id}`)] },
      done: DONE,
    };
    names.set(
      id,
      await publish(
        s.server,
        nodes,
        edges(`${id}_first on ${id}_second`, [`${id}_second on last`, { approval: {} }], 'last on done'),
      ),
    );
  }
  await s.server.kill();
  for (const { id, moment, event, node } of BOUNDARIES) {
    const CRASH_PATTERN = `"type":"${event}".*"(node|from|step_id)":"${id}_${node}"`;
    await s.server.boot({ NODE_OPTIONS: `--import=${PRELOAD}`, CRASH_MOMENT: moment, CRASH_PATTERN });
    // Any of these requests may be the one that the crash cuts off.
    const goal = await begin(id).catch(() => undefined);
    if (id.includes('approved')) await s.approve(await asked(goal.id)).catch(() => undefined);
    await eventually(() => s.server.process.child.signalCode === 'SIGKILL');
  }
  await s.server.boot();
}, 400_000);

it.each(BOUNDARIES)('crosses each edge exactly once after a kill $id', async ({ id: name }) => {
  const { id } = await begin(name);
  if (!name.includes('approved')) await s.approve(await asked(id, 'handoff'));
  await s.approve(await asked(id, 'step'));
  expect(await until(id)).toMatchObject({ status: 'completed', hops: 2 });

  const { goals } = s.server.admin;
  const lists = [
    goals.list({ orchestration: names.get(name) }),
    goals.runs(id),
    goals.handoffs(id),
    goals.events(id, { type: 'goal.transitioned' }),
  ];
  expect((await Promise.all(lists)).map(({ items }) => items.length)).toEqual([1, 3, 3, 3]);
  expect(s.sent(`/${name}`)).toHaveLength(1);
});

it.each(['goal', 'run'])('carries on after someone terminates the %s’s workflow', async (which) => {
  const id = await start({ a: { steps: [s.post('pay', `/${which}`)] }, done: DONE }, edges('a on done'));
  const gate = await asked(id);
  await withTemporal(s.server, (client) => client.workflow.getHandle(which === 'goal' ? id : gate.run_id).terminate());
  await s.server.admin.goals.pause(id);
  await s.server.admin.goals.resume(id);
  await s.approve(gate);
  expect([(await until(id)).status, s.sent(`/${which}`)]).toEqual(['completed', [{}]]);
});
