import type { ApprovalState } from '../approvals/schema.ts';
import { describeOutcome } from '../approvals/wording.ts';
import type { LogicalWrite } from '../calls/attempts.ts';
import type { CallClaim } from '../calls/outcome.ts';
import type { Effect } from '../policy/terms.ts';
import { milliseconds } from '../time.ts';
import type { GateSettings } from './settings.ts';

export interface Ending {
  /** `released` is the tool gate's `allow`. Only the gateway's calls succeed, fail or end `in_doubt`. */
  outcome: 'released' | 'succeeded' | 'failed' | 'in_doubt' | 'rejected' | 'refused' | 'lapsed';
  message: string;
}

/** An attempt in flight. */
export interface Sending extends CallClaim {
  effect: Effect;
  idempotent: boolean;
  /** Counts the attempts under the current approval, this one included. */
  attempts: number;
}

export type Stage =
  /** With `earlier`, its approval is claimed already, and it is safe to send again. */
  | { is: 'asking'; earlier?: { attempts: number; retry_at?: number } }
  | ({ is: 'sending' } & Sending)
  | ({ is: 'ended'; at: number; told_at?: number; claim_key?: string } & Ending);

/** An outside agent's call that needed an approval, from its first asking until the agent has heard how it ended. */
export interface GateCall {
  /** Its first approval's, which is the id that the agent is given. */
  id: string;
  source: 'tool_gate' | 'gateway';
  member: string;
  /** The first approval, or the latest question about an uncertain write. Edits lead on from it. */
  approval_id: string;
  /** Set if it repeats an earlier call that may have taken effect, and so continues that call's logical write. */
  write_id: string | null;
  stage: Stage;
}

export const getGatewayWrite = ({ id, write_id }: GateCall): LogicalWrite => ({
  write_id: write_id ?? id,
  owner_id: id,
});

/** An agent that was told of a success and makes the same request again intends a second write. */
export const isAcknowledged = ({ stage }: GateCall): boolean =>
  stage.is === 'ended' && stage.outcome === 'succeeded' && stage.told_at !== undefined;

export const lapsesAt = ({ winning_decision }: ApprovalState, { claim_within }: GateSettings): number =>
  Date.parse(winning_decision?.decided_at ?? '') + milliseconds(claim_within);

/** How an approval ends its call, if it does so without the call being released. */
export function endingOf(approval: ApprovalState, settings: GateSettings, now: number): Ending | undefined {
  const { status, source, winning_decision } = approval;
  if (status === 'pending') return undefined;
  const { choice, actor } = winning_decision ?? {};
  if (source === 'uncertain_write') {
    if (choice === 'run_again') return undefined;
    if (choice === 'mark_done')
      return {
        outcome: 'succeeded',
        message: `${actor ?? ''} confirms that it took effect. Its result is not available.`,
      };
    const how = actor ? `${actor} chose not to send it again` : 'nobody said whether it did';
    return { outcome: 'in_doubt', message: `The call may have taken effect, and ${how}.` };
  }
  if (status !== 'approved') {
    const message = status === 'expired' ? 'Nobody approved it in time.' : `It was ${describeOutcome(approval)}`;
    return { outcome: status === 'rejected' ? 'rejected' : 'refused', message };
  }
  if (source !== 'tool_gate' || now < lapsesAt(approval, settings)) return undefined;
  return { outcome: 'lapsed', message: `Its approval lapsed, unclaimed after ${settings.claim_within}. Ask again.` };
}

/**
 * Whether the same request, made again, is still this call. An outcome waits for an agent that has not heard it,
 * and a rejection stands a while longer, so that an agent in a loop makes one card and not hundreds.
 */
export function isJoinable({ stage }: GateCall, { claim_within, refuse_for }: GateSettings, now: number): boolean {
  if (stage.is !== 'ended') return true;
  if (stage.told_at !== undefined)
    return stage.outcome === 'rejected' && now < stage.told_at + milliseconds(refuse_for);
  return stage.outcome !== 'lapsed' && now < stage.at + milliseconds(claim_within);
}
