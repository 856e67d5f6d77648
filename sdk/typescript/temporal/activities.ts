import { ApplicationFailure, Context } from '@temporalio/activity';
import type { ExternalRequest } from '../../../core/approvals/external.ts';
import type { Approval } from '../../../core/approvals/schema.ts';
import { Tollgate } from '../client.ts';
import type { TollgateOptions } from '../client.ts';
import { TollgateError } from '../transport.ts';

export type ApprovalOutcome = Pick<Approval, 'id' | 'status' | 'args_hash' | 'winning_decision'>;

export interface ApprovalActivities {
  /** Gives the approval's id, the same on every try. */
  openTollgateApproval: (request: ExternalRequest, idempotency_key: string) => Promise<string>;
  /** Fails while the approval is pending, so that Temporal's retries do the polling and the history does not grow. */
  readTollgateOutcome: (id: string) => Promise<ApprovalOutcome>;
  withdrawTollgateApproval: (id: string) => Promise<void>;
}

const ANSWER_MS = 20_000;
/** Refusals that asking again cannot change. A bad token is not one: the worker can be given a new one. */
const FINAL = ['malformed', 'forbidden', 'not_found', 'conflict', 'too_large', 'invalid'];

function explain(error: unknown): never {
  if (!(error instanceof TollgateError)) throw error;
  const nonRetryable = FINAL.includes(error.problem.type);
  throw ApplicationFailure.create({ type: error.name, message: error.message, nonRetryable });
}

/** What `requestApproval` needs on the worker: `activities: { ...yours, ...approvalActivities() }`. */
export function approvalActivities(options?: TollgateOptions): ApprovalActivities {
  const { approvals } = new Tollgate(options);
  const inTime = () => ({ signal: AbortSignal.timeout(ANSWER_MS) });
  return {
    async openTollgateApproval(request, idempotency_key) {
      const { id } = await approvals.request(request, { idempotency_key, ...inTime() }).catch(explain);
      Context.current().log.info('Waiting for a Tollgate approval', { approval_id: id });
      return id;
    },
    async readTollgateOutcome(id) {
      const { status, args_hash, winning_decision } = await approvals.get(id, inTime()).catch(explain);
      if (status !== 'pending') return { id, status, args_hash, winning_decision };
      const message = `${id} waits for a decision.`;
      throw ApplicationFailure.create({ type: 'ApprovalPending', message, category: 'BENIGN' });
    },
    async withdrawTollgateApproval(id) {
      await approvals.withdraw(id, { reason: 'its workflow no longer waits' }, inTime()).catch((error: unknown) => {
        if (!(error instanceof TollgateError && error.problem.type === 'already_settled')) explain(error);
      });
    },
  };
}
