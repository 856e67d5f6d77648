import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';
import { APPROVE, eventsOf, write } from './scene.ts';
import type { World } from './scene.ts';

// Each boundary has a run of its own, and is named by the event in the commit at which the server dies. One restart
// also serves the next boundary, so the waits for Temporal's time-outs overlap. The two whose recovery makes a write
// come last, so that no later kill can catch that write.
const BOUNDARIES = [
  { id: 'before_start', event: 'run.started', found: 'nothing', sent: 0 },
  { id: 'after_start', event: 'run.started', found: 'gate', sent: 0 },
  { id: 'before_gate', event: 'step.waiting', found: 'gate', sent: 0 },
  { id: 'after_gate', event: 'step.waiting', found: 'gate', sent: 0 },
  { id: 'before_decision', event: 'approval.approved', found: 'gate', sent: 0 },
  { id: 'after_claim', event: 'step.running', found: 'doubt', sent: 0 },
  { id: 'once_received', found: 'doubt', sent: 1 },
  { id: 'once_answered', found: 'doubt', sent: 1 },
  { id: 'before_outcome', event: 'step.succeeded', found: 'doubt', sent: 1 },
  { id: 'after_outcome', event: 'step.succeeded', found: 'success', sent: 1 },
  { id: 'after_decision', event: 'approval.approved', found: 'success', sent: 1 },
  { id: 'before_claim', event: 'step.running', found: 'success', sent: 1 },
];
const PRELOAD = pathToFileURL(resolve('test/durability/crash-at-commit.js'));

let server: Server, world: World;
const runsOf = async (automation: string) => (await server.admin.runs.list({ automation })).items;
const start = (id: string) => server.admin.runs.start(id, {}, { idempotency_key: id });

async function crashAt({ id, event }: (typeof BOUNDARIES)[number], previous?: string): Promise<void> {
  await server.boot(
    event && {
      NODE_OPTIONS: `--import=${PRELOAD}`,
      CRASH_MOMENT: id.split('_')[0],
      CRASH_PATTERN: `"type":"${event}"${event.startsWith('step.') ? `.*"step_id":"${id}"` : ''}`,
    },
  );
  const { child } = server.process;
  if (previous === 'after_decision') await server.ended((await runsOf(previous))[0].id);
  if (!event) {
    world.on(`/${id}`, (_call, response) => {
      // Stopped first, so that it cannot read the answer before it dies.
      child.kill('SIGSTOP');
      if (id === 'once_answered') response.end('{}', () => child.kill('SIGKILL'));
      else child.kill('SIGKILL');
    });
  }
  await server.admin.automations.save(id, { name: id, steps: [write(world, id)] });
  // Any of these requests may be the one that the crash cuts off.
  const run = await start(id).catch(() => undefined);
  if (run && !/_(start|gate)$/.test(id))
    await server.admin.approvals.decide((await server.gate(run.id)).id, APPROVE).catch(() => undefined);
  await eventually(() => child.signalCode === 'SIGKILL');
}

beforeAll(async () => {
  world = await startWorld();
  server = await Server.start({ http: { allow: [world.host] } });
  await server.kill();
  for (const [i, boundary] of BOUNDARIES.entries()) await crashAt(boundary, BOUNDARIES[i - 1]?.id);
  await server.boot();
}, 400_000);
afterAll(async () => {
  world.close();
  await server.remove();
});

it.each(BOUNDARIES)('finds $found after a kill $id, and ends with exactly one effect', async ({ id, found, sent }) => {
  expect(await runsOf(id)).toHaveLength(found === 'nothing' ? 0 : 1);
  const run = await start(id);
  expect(await runsOf(id)).toHaveLength(1);

  if (found !== 'success') {
    const gate = await server.gate(run.id);
    expect(gate.source).toBe(found === 'doubt' ? 'uncertain_write' : 'step');
    expect(world.calls(`/${id}`)).toHaveLength(sent);
    const choice = found !== 'doubt' ? undefined : sent ? 'mark_done' : 'run_again';
    await server.admin.approvals.decide(gate.id, { ...APPROVE, choice });
  }

  expect((await server.ended(run.id)).status).toBe('succeeded');
  expect(world.calls(`/${id}`)).toHaveLength(1);
  expect(await eventsOf(server, { run_id: run.id, type: 'approval.requested' })).toHaveLength(
    found === 'doubt' ? 2 : 1,
  );
});

it('leaves no gap in the events', async () => {
  const numbers = (await eventsOf(server)).map(({ seq }) => seq);
  expect(numbers.length).toBeGreaterThan(BOUNDARIES.length);
  expect(numbers).toEqual(numbers.map((_, i) => i + 1));
});
