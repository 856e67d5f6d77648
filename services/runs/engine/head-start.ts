import type { RunReport } from '../../../core/workflow-reports.ts';
import { tracing } from '../../spans.ts';
import type { Tenant } from '../../tenant.ts';
import { advanceRun } from './advance.ts';

const PATIENCE_MS = 5000;

/**
 * Temporal takes longer to record a start than forty quick reads take, so a new run's reads begin meanwhile.
 * Nothing is stored, asked or written until the workflow's first activity has joined them.
 */
export class HeadStarts {
  readonly #waiting = new Map<string, () => Promise<RunReport>>();

  begin(tenant: Tenant, run_id: string): void {
    const joined = new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#waiting.delete(run_id);
        reject(new Error('No activity came for this run.'));
      }, PATIENCE_MS).unref();
      this.#waiting.set(run_id, () => {
        this.#waiting.delete(run_id);
        clearTimeout(timer);
        resolve();
        return next;
      });
    });
    const story = { store: tenant.store, kind: 'run', id: run_id } as const;
    const attributes = { 'tollgate.tenant': story.store.tenant_name, 'tollgate.run_id': run_id };
    const next = tracing.span({ name: 'head start', attributes, story }, () => advanceRun(tenant, run_id, joined));
    // If no activity comes, there is nobody to tell: whichever does come will read again.
    void Promise.allSettled([joined, next]);
  }

  advance(tenant: Tenant, run_id: string): Promise<RunReport> {
    return this.#waiting.get(run_id)?.() ?? advanceRun(tenant, run_id);
  }
}
