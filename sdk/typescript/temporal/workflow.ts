// This runs in the sandbox of a team's own workflows, whose histories must replay against every later release.
// Any change to the order of its commands needs `patched()`.
import {
  ApplicationFailure,
  CancellationScope,
  defineSignal,
  isCancellation,
  proxyActivities,
  setHandler,
  upsertMemo,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import type { ExternalRequest } from '../../../core/approvals/external.ts';
import type { ApprovalActivities, ApprovalOutcome } from './activities.ts';

export type { ApprovalOutcome } from './activities.ts';
export type ApprovalRequest = Omit<ExternalRequest, 'callback'>;

// Each wait is about a fifth of the time so far, so a lost signal costs little, early or late.
const tollgate = proxyActivities<ApprovalActivities>({
  startToCloseTimeout: '30s',
  cancellationType: 'TRY_CANCEL',
  retry: { initialInterval: '1s', backoffCoefficient: 1.2, maximumInterval: '5m' },
});

/** The approval was rejected, expired or was withdrawn. Uncaught, it fails the workflow. */
export class NotApproved extends ApplicationFailure {
  constructor(readonly outcome: ApprovalOutcome) {
    const { id, status, winning_decision: won } = outcome;
    const message = `${id} is ${status}${won?.actor ? ` by ${won.actor}` : ''}${won?.reason ? `: ${won.reason}` : '.'}`;
    super(message, 'NotApproved', true, [outcome]);
  }
}

/**
 * Asks people through Tollgate. It resolves only if they approve, and otherwise throws `NotApproved`.
 * Cancelling the workflow, or a scope around this call, withdraws the approval.
 */
export async function requestApproval(request: ApprovalRequest): Promise<ApprovalOutcome> {
  const { workflowId: workflow_id } = workflowInfo();
  const signal = `tollgate.${uuid4()}`;
  const asked = { run_id: labelOf(workflow_id), ...request, callback: { workflow_id, signal } };
  const scope = CancellationScope.current();
  if (scope.consideredCancelled) await scope.cancelRequested;

  // Tollgate sends only a signal that the memo names.
  upsertMemo({ [signal]: true });
  let outcome: ApprovalOutcome;
  try {
    // Cut short, this could leave an approval open whose id nobody knows.
    const id = await CancellationScope.nonCancellable(() => tollgate.openTollgateApproval(asked, signal));
    outcome = await outcomeOf(id, signal).catch(async (error: unknown) => {
      if (isCancellation(error)) await CancellationScope.nonCancellable(() => tollgate.withdrawTollgateApproval(id));
      throw error;
    });
  } finally {
    upsertMemo({ [signal]: null });
  }
  if (outcome.status !== 'approved') throw new NotApproved(outcome);
  return outcome;
}

const labelOf = (text: string): string => text.slice(0, 200).replace(/[\p{Cc}\p{Cs}]/gu, ' ');

/** The outcome always comes from the API. A signal only restarts the polling, so a forged one releases nothing. */
async function outcomeOf(id: string, name: string): Promise<ApprovalOutcome> {
  const outer = CancellationScope.current();
  const signal = defineSignal(name);
  let polling: CancellationScope | undefined;
  setHandler(signal, () => polling?.cancel());
  try {
    for (;;) {
      if (outer.consideredCancelled) await outer.cancelRequested;
      polling = new CancellationScope();
      try {
        return await polling.run(() => tollgate.readTollgateOutcome(id));
      } catch (error) {
        if (!isCancellation(error)) throw error;
      }
    }
  } finally {
    setHandler(signal, undefined);
  }
}
