import { releaseHeldRequests } from '../api/closing.ts';
import type { Tenant } from '../services/tenant.ts';
import { atMost } from './chores.ts';
import type { Listener } from './listener.ts';
import type { TemporalWorker } from './temporal/worker.ts';

export const DRAIN_MS = 30_000;
const HANG_UP_MS = 2000;

const callsTeamActivities = ({ config }: Tenant): boolean =>
  Object.values(config.functions).some((source) => 'task_queue' in source);

/** In this order: take nothing new, answer what was asked, see each claimed write out. */
export async function drain(
  tenants: Tenant[],
  listener: Listener,
  hangUps: (() => Promise<void>)[],
  worker: TemporalWorker | undefined,
): Promise<void> {
  releaseHeldRequests();
  // A team's activity is called through a workflow of ours, which this may be the only worker for.
  if (!tenants.some(callsTeamActivities)) worker?.retire();
  const hungUp = atMost(HANG_UP_MS, Promise.allSettled(hangUps.map((hangUp) => hangUp())));
  await Promise.all([hungUp, listener.close(DRAIN_MS)]);
  await Promise.all(tenants.map(({ calls }) => calls.drain()));
}
