import { WorkflowNotFoundError } from '@temporalio/client';
import type { Logger } from 'pino';
import { openWork } from '../../services/storage/open-work.ts';
import type { Tenant } from '../../services/tenant.ts';
import type { Backend } from '../../store/backend.ts';
import { inBatches, repeat } from '../chores.ts';
import { createClockMonitor } from '../clock.ts';
import type { Temporal } from './connection.ts';
import { unless } from './courier.ts';
import type { Deliver } from './courier.ts';
import type { EmbeddedTemporal } from './embedded.ts';
import { reviveSchedules } from './schedules.ts';
import { hasLiveWorker } from './task-queues.ts';

interface ReconcilerOptions {
  temporal: Temporal;
  backend: Backend;
  couriers: Map<Tenant, Deliver>;
  embedded?: EmbeddedTemporal;
  log: Logger;
}

const RUNNING = `ExecutionStatus = 'Running' AND WorkflowType IN ('run', 'goal', 'approval', 'conversation', 'destination', 'trigger')`;
const RECONCILE_INTERVAL_MS = 5 * 60_000;
const CHECK_INTERVAL_MS = 1000;
/** A firing that is this late has not been announced by its Temporal schedule. */
const OVERDUE_MS = 5000;

/** Reconciles Temporal with the store now, periodically, and whenever they may differ. Returns the stop function. */
export function startReconciler(options: ReconcilerOptions): () => void {
  const { temporal, backend, couriers, embedded, log } = options;
  const wasClockSetBack = createClockMonitor();
  let [dueAt, restartCount] = [0, 0];
  let otherQueues: string[] = [];

  const stopReconciling = repeat('Reconciling open work', CHECK_INTERVAL_MS, log, async () => {
    const previousRestartCount = restartCount;
    restartCount = embedded?.getRestartCount() ?? 0;
    if (wasClockSetBack() || restartCount !== previousRestartCount) dueAt = 0;
    for (const queue of otherQueues) if (!(await hasLiveWorker(temporal, backend, queue))) dueAt = 0;
    if (performance.now() < dueAt) return;
    otherQueues = await reconcileOpenWork(options);
    dueAt = performance.now() + RECONCILE_INTERVAL_MS;
  });
  const stopFiring = repeat('Firing overdue schedules', OVERDUE_MS, log, async () => {
    for (const tenant of couriers.keys())
      if (await tenant.store.read.triggers.isAnyDue(Date.now() - OVERDUE_MS)) await reviveSchedules(tenant);
  });
  return () => {
    stopReconciling();
    stopFiring();
  };
}

/**
 * Open work has no workflow if someone terminated it or Temporal's data was lost, and no worker if the task queue has
 * changed. Returns the other task queues that held open work: it stays on each for as long as that has a worker.
 */
async function reconcileOpenWork({ temporal, backend, couriers }: ReconcilerOptions): Promise<string[]> {
  const { client, task_queue } = temporal;
  // The list may lag. Starting a workflow that is running does nothing.
  const queueById = new Map<string, string>();
  for await (const { workflowId, taskQueue } of client.workflow.list({ query: RUNNING, pageSize: 1000 }))
    queueById.set(workflowId, taskQueue);
  const onOtherQueues = [...queueById].filter(([, queue]) => queue !== task_queue);

  const liveness = new Map<string, Promise<boolean>>();
  const isQueueLive = (queue: string): Promise<boolean> =>
    liveness.getOrInsertComputed(queue, () => hasLiveWorker(temporal, backend, queue));

  async function terminateIfStranded(id: string): Promise<void> {
    const { taskQueue, runId } = await client.workflow.getHandle(id).describe();
    if (taskQueue !== task_queue && !(await isQueueLive(taskQueue)))
      await client.workflow.getHandle(id, runId).terminate(`Moved to ${task_queue}`);
  }

  async function reconcileTenant(tenant: Tenant, deliver: Deliver): Promise<void> {
    const { read, tenant_id } = tenant.store;
    const open = await openWork(read);
    const openIds = new Set(open.map(({ id }) => id));
    const stranded = new Set<string>();
    for (const [id, queue] of onOtherQueues)
      if ((openIds.has(id) || id.startsWith(`${tenant_id}/`)) && !(await isQueueLive(queue))) stranded.add(id);
    await inBatches([...stranded], (id) => terminateIfStranded(id).catch(unless(WorkflowNotFoundError)));
    await inBatches(await read.posts.destinations({ stale: 1 }), (destination) =>
      deliver({ kind: 'post', destination }),
    );
    const missing = open.filter(({ id }) => !queueById.has(id) || stranded.has(id));
    await inBatches(missing, (workflow) => deliver({ kind: 'start', ...workflow }));
    await reviveSchedules(tenant);
  }

  // One tenant's backlog or failure must not delay the others.
  const results = await Promise.allSettled([...couriers].map(([tenant, deliver]) => reconcileTenant(tenant, deliver)));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
  return [...liveness.keys()];
}
