import { Worker } from '@temporalio/worker';
import { approvalActivities } from '../../activities/approvals.ts';
import { conversationActivities } from '../../activities/conversations.ts';
import { goalActivities } from '../../activities/goals.ts';
import { postActivities } from '../../activities/posts.ts';
import { runActivities } from '../../activities/runs.ts';
import { triggerActivities } from '../../activities/triggers.ts';
import type { Adapters } from '../../channels/platforms.ts';
import type { Tenants } from '../../services/members/tenants.ts';
import type { HeadStarts } from '../../services/runs/engine/head-start.ts';
import type { Tenant } from '../../services/tenant.ts';
import { atMost } from '../chores.ts';
import { packageFile } from '../package.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { activityInterceptor } from '../telemetry/temporal.ts';
import type { Temporal } from './connection.ts';
import { createWorkerIdentity } from './task-queues.ts';

export interface TemporalWorker {
  /** Rejects if the worker fails for good. */
  running: Promise<void>;
  isRunning: () => boolean;
  /** Takes no more tasks. */
  retire: () => void;
  stop: () => Promise<void>;
}

/** One worker serves every tenant: each task names its own. */
export async function startWorker(
  { connection, client, task_queue, quieten }: Temporal,
  tenants: Tenants,
  adapters: Map<Tenant, Adapters>,
  headStarts: HeadStarts,
  telemetry: Telemetry,
): Promise<TemporalWorker> {
  const worker = await Worker.create({
    connection,
    namespace: client.options.namespace,
    taskQueue: task_queue,
    identity: createWorkerIdentity(tenants.home.store.backend),
    workflowBundle: { codePath: packageFile('dist/workflows.bundle.js') },
    activities: {
      ...runActivities(tenants, headStarts),
      ...approvalActivities(tenants),
      ...goalActivities(tenants),
      ...triggerActivities(tenants),
      ...conversationActivities(tenants),
      ...postActivities(tenants, adapters),
    },
    interceptors: { activity: [activityInterceptor(telemetry)] },
    // After a crash, this is how long a task waits for the dead worker.
    stickyQueueScheduleToStartTimeout: '3s',
    // Most workflows wait for hours, and replaying one of these small loops is cheaper than keeping it.
    maxCachedWorkflows: 200,
    // A run holds a slot of each of these two kinds while it waits for quick calls, which takes little processor time.
    maxConcurrentWorkflowTaskExecutions: 128,
    maxConcurrentLocalActivityExecutions: 128,
    // Most activities are idle watchers, one for each run with a slow call, and must not keep others from starting.
    maxConcurrentActivityTaskExecutions: 100_000,
  });
  const running = worker.run();
  const isRunning = (): boolean => worker.getState() === 'RUNNING';
  function retire(): void {
    quieten();
    if (isRunning()) worker.shutdown();
  }
  return {
    running,
    isRunning,
    retire,
    async stop() {
      retire();
      // Ctrl-C also stops the embedded server, and a worker would wait long for that to answer.
      await atMost(
        2000,
        running.catch(() => undefined),
      );
    },
  };
}
