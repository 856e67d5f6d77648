import { statfs } from 'node:fs/promises';
import type { Readiness } from '../api/health.ts';
import type { Tenant } from '../services/tenant.ts';
import { atMost } from './chores.ts';
import type { Temporal } from './temporal/connection.ts';
import type { EmbeddedTemporal } from './temporal/embedded.ts';
import type { TemporalWorker } from './temporal/worker.ts';

interface ReadinessOptions {
  tenant: Tenant;
  temporal: Temporal;
  data_dir: string;
  worker?: TemporalWorker;
  embedded?: EmbeddedTemporal;
}

const PROBE_TIMEOUT_MS = 2000;
const MIN_FREE_BYTES = 1024 * 1024;

const succeeds = (probe: Promise<unknown>): Promise<boolean | undefined> =>
  atMost(
    PROBE_TIMEOUT_MS,
    probe.then(
      () => true,
      () => false,
    ),
  );

/** On a full disk, SQLite goes on committing for as long as it can reuse its write-ahead log. */
async function hasFreeSpace(directory: string): Promise<boolean> {
  const { bavail, bfree, bsize, blocks } = await statfs(directory);
  // Root may use the reserved blocks. Some network file systems report no size.
  return blocks === 0 || (process.getuid?.() === 0 ? bfree : bavail) * bsize >= MIN_FREE_BYTES;
}

/** Asks the store and Temporal each time. Without a worker, a process can go on taking decisions while Temporal is down. */
export function createReadinessCheck(options: ReadinessOptions): () => Promise<Readiness> {
  const { tenant, temporal, data_dir, worker, embedded } = options;
  const usesDisk = embedded !== undefined || tenant.store.backend.kind === 'sqlite';
  const { namespace } = temporal.client.options;

  async function checkReadiness(): Promise<Readiness> {
    const isIntact = embedded?.isIntact() ?? true;
    const [isWritable, isResponding, hasSpace] = await Promise.all([
      // A standby, a locked database and one over its quota all answer reads.
      succeeds(tenant.store.write((tx) => tx.outbox.probeWrite())),
      succeeds(temporal.connection.workflowService.describeNamespace({ namespace })),
      !usesDisk || hasFreeSpace(data_dir).catch(() => false),
    ]);
    const failing = [...(isWritable ? [] : ['store']), ...(hasSpace ? [] : ['disk'])];
    if (isResponding && isIntact && worker?.isRunning() !== false) return { failing };
    return worker ? { failing: [...failing, 'temporal'] } : { failing, degraded: ['temporal'] };
  }

  // The route needs no token, so concurrent requests share one check.
  let pending: Promise<Readiness> | undefined;
  return () => (pending ??= checkReadiness().finally(() => (pending = undefined)));
}
