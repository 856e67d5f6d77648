import { startPostgres } from '../../scripts/postgres.js';
import { APPROVE, openGate, temporalOf, withTemporal } from '../durability/scene.ts';
import { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';

const resources: { remove: () => unknown }[] = [];
const track = <T extends { remove: () => unknown }>(resource: T): T => (resources.unshift(resource), resource);
afterAll(async () => {
  for (const resource of resources) await resource.remove();
});

it('leaves workflows on another task queue while that has a worker, and moves them when it stops', async () => {
  const world = await startWorld();
  track({ remove: () => world.close() });
  const [temporalHost, postgres] = [track(await Server.start()), track(await startPostgres())];
  const env = { TOLLGATE_DATABASE_URL: postgres.url, TEMPORAL_ADDRESS: temporalOf(temporalHost).address };
  const startWorker = async (TEMPORAL_TASK_QUEUE: string) =>
    track(await Server.start({ http: { allow: [world.host] } }, { env: { ...env, TEMPORAL_TASK_QUEUE } }));
  const describeWorkflow = (id: string) =>
    withTemporal(temporalHost, ({ workflow }) => workflow.getHandle(id).describe());
  const countRunning = async () =>
    (await withTemporal(temporalHost, ({ workflow }) => workflow.count("ExecutionStatus = 'Running'"))).count;

  const oldWorker = await startWorker('old');
  const [kept, terminated] = [await openGate(oldWorker, world, 'kept'), await openGate(oldWorker, world, 'terminated')];
  await eventually(async () => (await countRunning()) === 2);
  await withTemporal(temporalHost, ({ workflow }) => workflow.getHandle(terminated.run_id).terminate());
  await eventually(async () => (await countRunning()) === 1);
  const { runId } = await describeWorkflow(kept.run_id);

  // A reconciliation starts missing workflows after it has terminated any.
  const newWorker = await startWorker('new');
  await eventually(async () => (await describeWorkflow(terminated.run_id)).taskQueue === 'new');
  expect(await describeWorkflow(kept.run_id)).toMatchObject({ runId, status: { name: 'RUNNING' } });

  await oldWorker.kill();
  await eventually(async () => (await describeWorkflow(kept.run_id)).taskQueue === 'new');
  await newWorker.admin.approvals.decide(kept.id, APPROVE);
  expect((await newWorker.ended(kept.run_id)).status).toBe('succeeded');
  expect(world.calls('/kept')).toHaveLength(1);
});
