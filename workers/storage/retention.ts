import { milliseconds } from '../../core/time.ts';
import { sweep } from '../../services/storage/sweep.ts';
import type { Tenant } from '../../services/tenant.ts';
import { repeat } from '../chores.ts';

/** How often the clock is looked at. The first sweep waits this long too, so that it does not slow a start. */
const TICK_MS = 60_000;

/** Sweeps a tenant's store as often as its `retention` says. Gives the function that stops it. */
export function keepSweeping(tenant: Tenant): () => void {
  const stopping = new AbortController();
  const every = milliseconds(tenant.config.retention.sweep_every);
  const tick = Math.min(TICK_MS, every);
  let due = performance.now() + tick;
  const stop = repeat('The retention sweep', tick, tenant.log, async () => {
    if (performance.now() < due) return;
    due = performance.now() + every;
    const removed = await sweep(tenant, stopping.signal);
    if (Object.values(removed).some(Boolean)) tenant.log.info({ removed }, 'Retention has swept the store');
  });
  return () => {
    stop();
    stopping.abort();
  };
}
