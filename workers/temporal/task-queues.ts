import { hostname } from 'node:os';
import type { Backend } from '../../store/backend.ts';
import type { Temporal } from './connection.ts';

/** `TASK_QUEUE_TYPE_WORKFLOW` in Temporal's API. */
const WORKFLOW_TASK_QUEUE = 1;

/** Temporal's usual `pid@host`, then the id by which the store knows whether the process is alive. */
export const createWorkerIdentity = ({ process_id }: Backend): string => `${process.pid}@${hostname()}/${process_id}`;

/** Temporal lists a poller for minutes after it has gone, so the store is asked about each. */
export async function hasLiveWorker({ client }: Temporal, backend: Backend, name: string): Promise<boolean> {
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace: client.options.namespace,
    taskQueue: { name },
    taskQueueType: WORKFLOW_TASK_QUEUE,
  });
  const processIds = pollers.flatMap(({ identity }) => identity?.split('/')[1] ?? []);
  return (await Promise.all(processIds.map((id) => backend.isAlive(id)))).includes(true);
}
