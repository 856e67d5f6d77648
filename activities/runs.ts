import type { RunReport } from '../core/workflow-reports.ts';
import type { WorkflowRef } from '../core/workflows.ts';
import { labelOf } from '../services/labels.ts';
import type { Tenants } from '../services/members/tenants.ts';
import type { HeadStarts } from '../services/runs/engine/head-start.ts';
import { awaitCallOutcome } from '../services/runs/engine/watcher.ts';
import { withHeartbeat } from './heartbeat.ts';

export interface RunActivities {
  advance: (run: WorkflowRef) => Promise<RunReport>;
  /** Returns once any call of the run has an outcome. */
  awaitCall: (run: WorkflowRef) => Promise<void>;
}

/** With more `advance` activities than this executing in one worker, runs take turns. */
const MAX_UNINTERRUPTED_RUNS = 32;

export function runActivities(tenants: Tenants, headStarts: HeadStarts): RunActivities {
  let executingCount = 0;
  return {
    async advance({ tenant_id, id, is_labelled }) {
      const tenant = tenants.get(tenant_id);
      executingCount++;
      const report = await headStarts.advance(tenant, id).finally(() => executingCount--);
      // Consecutive local activities keep their workflow task's slot. A timer releases it, and requeues the run.
      if (report.wake_in_ms === 0 && executingCount >= MAX_UNINTERRUPTED_RUNS) report.wake_in_ms = 1;
      return is_labelled ? { ...report, label: await labelOf(tenant, { workflow: 'run', id }) } : report;
    },

    awaitCall: ({ tenant_id, id }) => withHeartbeat((signal) => awaitCallOutcome(tenants.get(tenant_id), id, signal)),
  };
}
