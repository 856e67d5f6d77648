import { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';
import { APPROVE, eventsOf, openGate, temporalOf, write } from './scene.ts';
import type { World } from './scene.ts';

let server: Server, world: World;
beforeAll(async () => {
  world = await startWorld();
  server = await Server.start({ http: { allow: [world.host] } });
});
afterAll(async () => {
  world.close();
  await server.remove();
});

it('adopts the orphaned Temporal and repeats no finished step after a kill at a gate', async () => {
  const look = { id: 'look', tool: 'http.get', args: { url: `${world.url}/look` } };
  const id = await server.run({ steps: [write(world, 'first'), look, write(world, 'second')] });
  await server.admin.approvals.decide((await server.gate(id)).id, APPROVE);
  const gate = await server.gate(id);
  const orphan = temporalOf(server);

  await server.kill();
  await server.boot();

  expect(temporalOf(server)).toEqual(orphan);
  expect(await server.gate(id)).toEqual(gate);
  await server.admin.approvals.decide(gate.id, APPROVE);
  expect((await server.ended(id)).status).toBe('succeeded');
  expect(world.requests.map(({ path }) => path)).toEqual(['/first', '/look', '/second']);
});

it('acts once, without asking again, on a decision that no worker heard before both processes were killed', async () => {
  const gate = await openGate(server, world, 'unheard');
  // Frozen, it hands the worker nothing, and is not replaced as a dead one would be.
  process.kill(temporalOf(server).pid, 'SIGSTOP');
  expect((await server.admin.approvals.decide(gate.id, APPROVE)).status).toBe('approved');
  await server.kill();
  server.killTemporal();
  expect(world.calls('/unheard')).toEqual([]);

  await server.boot();

  expect((await server.ended(gate.run_id)).status).toBe('succeeded');
  expect(world.calls('/unheard')).toHaveLength(1);
  expect(await eventsOf(server, { run_id: gate.run_id, type: 'approval.requested' })).toHaveLength(1);
});

it('lets a write finish on SIGTERM, so that nobody is asked about it afterwards', async () => {
  let answer: (json: object) => void;
  world.on('/slow', () => new Promise((resolve) => (answer = resolve)));
  const gate = await openGate(server, world, 'slow');
  await server.admin.approvals.decide(gate.id, APPROVE);
  await eventually(() => answer);

  server.process.child.kill('SIGTERM');
  await eventually(() => server.request('GET', '/healthz').then(() => false, Boolean));
  answer({ paid: true });
  expect(await server.process.ended).toBe(0);
  await server.boot();

  expect(await server.ended(gate.run_id)).toMatchObject({
    status: 'succeeded',
    steps: [{ attempts: 1, result: { json: { paid: true } } }],
  });
  expect(world.calls('/slow')).toHaveLength(1);
});

it('finishes 200 runs with one write each when it is killed while their gates are being approved', async () => {
  const args = { url: `${world.url}/many`, json: { run: '${{ run.id }}' } };
  await server.admin.automations.save('many', { name: 'many', steps: [write(world, 'many', { args })] });
  const runs = await Promise.all(Array.from({ length: 200 }, () => server.admin.runs.start('many')));
  const written = () => world.calls('/many').map(({ json }) => json.run);
  // As a person would: an uncertain write is looked up in the outside service first.
  async function approveOpenGates() {
    const { items } = await server.admin.approvals.pending({ limit: 25 });
    await Promise.all(
      items.map(({ id, source, run_id }) => {
        const choice = source === 'step' ? undefined : written().includes(run_id) ? 'mark_done' : 'run_again';
        return server.admin.approvals.decide(id, { ...APPROVE, choice });
      }),
    );
  }
  const { child } = server.process;
  world.on('/many', () => ({ killed: written().length === 100 && child.kill('SIGKILL') }));

  await eventually(() => child.signalCode ?? approveOpenGates(), 120_000);
  await server.boot();
  await eventually(async () => {
    await approveOpenGates();
    return (await server.admin.runs.list({ automation: 'many', status: 'succeeded', limit: 500 })).items.length === 200;
  }, 120_000);

  expect(written().sort()).toEqual(runs.map(({ id }) => id).sort());
}, 300_000);
