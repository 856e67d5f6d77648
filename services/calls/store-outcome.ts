import { channel } from 'node:diagnostics_channel';
import pRetry from 'p-retry';
import type { Logger } from 'pino';
import { getAttemptEffect } from '../../core/calls/outcome.ts';
import type { Outcome } from '../../core/calls/outcome.ts';
import { isTransientStoreError } from '../../store/errors.ts';
import type { Store } from '../../store/store.ts';
import type { Transaction } from '../../store/transaction.ts';
import type { ToolCall } from './tool-call.ts';

export type OutcomeWriter = (tx: Transaction, outcome: Outcome) => Promise<unknown>;

export interface OutcomeStoreFailure {
  tenant: string;
  kind: 'transient' | 'permanent';
}

export const outcomeStoreFailures = channel('tollgate:outcome-store-failure');

const TRANSIENT_RETRY_POLICY = { retries: Infinity, minTimeout: 200, maxTimeout: 1000 };
const PERMANENT_RETRY_POLICY = { retries: 2, minTimeout: 200 };

/**
 * Stores a call's outcome, and never throws. A store outage is retried until it ends, because giving up would turn a
 * known outcome into an uncertain write. Any other error gets up to three attempts; then only the effect is stored, and the
 * call fails. If that fails too, the call is later found to be lost.
 */
export async function storeOutcome(
  store: Store,
  log: Logger,
  { claim, options }: ToolCall,
  outcome: Outcome,
  writeOutcome: OutcomeWriter,
): Promise<void> {
  const ids = { call_id: claim.id, owner_id: options.owner_id };
  let attempt = 0;
  const writeOnce = (stored: Outcome): Promise<unknown> =>
    store
      .write((tx) => writeOutcome(tx, stored))
      .catch((error: unknown) => {
        const kind = isTransientStoreError(error) ? 'transient' : 'permanent';
        outcomeStoreFailures.publish({ tenant: store.tenant_name, kind } satisfies OutcomeStoreFailure);
        log.warn({ ...ids, attempt: ++attempt, kind, err: error }, 'Failed to store the outcome of a call');
        throw error;
      });
  const writeThroughOutage = (stored: Outcome): Promise<unknown> =>
    pRetry(() => writeOnce(stored), {
      ...TRANSIENT_RETRY_POLICY,
      shouldRetry: ({ error }) => isTransientStoreError(error),
    });
  const writeWithRetry = (stored: Outcome): Promise<unknown> =>
    pRetry(() => writeThroughOutage(stored), PERMANENT_RETRY_POLICY);

  const message = `The outcome of call ${claim.id} could not be stored. The server's log has the cause.`;
  await writeWithRetry(outcome)
    .catch(() => writeWithRetry({ failure: { kind: 'invalid', message, effect: getAttemptEffect(outcome) } }))
    .catch((error: unknown) => log.error({ ...ids, err: error }, 'Discarded the outcome of a call; it counts as lost'));
}
