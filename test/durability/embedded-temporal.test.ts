import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Project, Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';
import { APPROVE, openGate, temporalOf, withTemporal, write } from './scene.ts';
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

const historyOf = (id: string) =>
  withTemporal(server, async ({ workflow }) => (await workflow.getHandle(id).fetchHistory()).events);

async function expectOneWriteOnApproval({ id, run_id, step_id }: { id: string; run_id: string; step_id: string }) {
  await server.admin.approvals.decide(id, APPROVE);
  expect((await server.ended(run_id)).status).toBe('succeeded');
  expect(world.calls(`/${step_id}`)).toHaveLength(1);
}

it('names the process that holds the data folder', async () => {
  const { code, stderr } = await server.cli(['serve', '--port', '0']);
  expect(code).not.toBe(0);
  expect(stderr).toContain(`process ${server.process.child.pid} on`);
  expect(stderr).toContain(server.url);
  await server.admin.ready();
});

it('releases nothing for a forged signal, nor for one repeated after a real decision', async () => {
  const id = await server.run({ steps: [write(world, 'one'), write(world, 'two')] });
  async function forge(approval_id: string) {
    const news = { approval_id, status: 'approved', actor: 'admin', decided_at: new Date().toISOString() };
    await withTemporal(server, ({ workflow }) => workflow.getHandle(id).signal('decision', news));
    // The workflow has looked at the store since its last signal.
    await eventually(async () => {
      const events = await historyOf(id);
      return (
        events.findLastIndex((event) => event.markerRecordedEventAttributes) >
        events.findLastIndex((event) => event.workflowExecutionSignaledEventAttributes)
      );
    });
  }

  const first = await server.gate(id);
  await forge(first.id);
  expect(world.calls('/one')).toEqual([]);

  await server.admin.approvals.decide(first.id, APPROVE);
  const second = await server.gate(id);
  await forge(first.id);
  await forge(second.id);
  expect([world.calls('/one').length, world.calls('/two').length]).toEqual([1, 0]);
  expect((await server.admin.approvals.get(second.id)).status).toBe('pending');
});

it('keeps inputs, arguments, results, errors and reasons out of the history', async () => {
  let answer: (json: object) => void;
  world.on('/private', () => new Promise((resolve) => (answer = resolve)));
  world.on('/broken', (_call, response) => void response.writeHead(400).end('private-error'));
  const args = { url: `${world.url}/private`, json: ['private-argument', '${{ input.text }}'] };
  const steps = [
    write(world, 'send', { args }),
    { id: 'read', tool: 'http.get', args: { url: `${world.url}/broken` } },
  ];
  const id = await server.run({ inputs: { text: { type: 'string' } }, steps }, { text: 'private-input' });
  await server.admin.approvals.decide((await server.gate(id)).id, { ...APPROVE, reason: 'private-reason' });
  await eventually(async () => (await historyOf(id)).some((event) => event.activityTaskScheduledEventAttributes));
  answer({ text: 'private-result' });
  expect((await server.ended(id)).error.message).toContain('private-error');
  await expect(withTemporal(server, ({ workflow }) => workflow.getHandle(id).result())).rejects.toThrow('failed');

  const text = JSON.stringify(await historyOf(id));
  const payloads = [...text.matchAll(/"data":"([^"]*)"/g)].map(([, data]) => atob(data)).join();
  expect(payloads).toContain(id);
  expect(text + payloads).not.toContain('private');
});

it('replaces a Temporal server that dies, and delivers the decision made meanwhile', async () => {
  const gate = await openGate(server, world, 'meanwhile');
  const { pid } = temporalOf(server);
  server.killTemporal();
  await expectOneWriteOnApproval(gate);
  expect(temporalOf(server).pid).not.toBe(pid);
});

it.each([
  ['after a clean stop', 'SIGTERM'],
  ['under an orphaned server', 'SIGKILL'],
] as const)('revives open runs from the store when Temporal’s folder is deleted %s', async (_, signal) => {
  const gate = await openGate(server, world, signal);
  const before = temporalOf(server);
  await server.kill(signal);
  rmSync(join(server.folder, '.tollgate/temporal'), { recursive: true });

  await server.boot();

  expect(temporalOf(server).pid).not.toBe(before.pid);
  await eventually(() => historyOf(gate.run_id));
  expect(await server.gate(gate.run_id)).toEqual(gate);
  await expectOneWriteOnApproval(gate);
});

it('leaves the original’s Temporal alone when it starts on a copy of the data folder', async () => {
  const copy = new Project();
  cpSync(join(server.folder, '.tollgate/temporal.json'), join(copy.folder, '.tollgate/temporal.json'));
  const original = temporalOf(server);
  const running = copy.spawn(['serve', '--port', '0'], { TOLLGATE_API_TOKEN: server.token });
  await eventually(() => running.stdout.includes('ready'));
  running.child.kill('SIGTERM');
  await running.ended;
  await copy.remove();

  expect(running.stdout).not.toContain(original.address);
  await server.admin.ready();
  expect(temporalOf(server)).toEqual(original);
});

it('never leaves two Temporal servers on a data folder that is reached by another path', async () => {
  const gate = await openGate(server, world, 'linked');
  const orphan = temporalOf(server);
  await server.kill();
  symlinkSync('.tollgate', join(server.folder, 'link'));

  await server.boot({ TOLLGATE_DATA_DIR: 'link' });

  await expect(fetch(`http://${orphan.address}`)).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
  await expectOneWriteOnApproval(gate);
});
