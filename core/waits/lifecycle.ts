import { dueAt } from '../approvals/lifecycle.ts';
import type { ApprovalState } from '../approvals/schema.ts';
import { describeOutcome } from '../approvals/wording.ts';
import type { JsonObject } from '../json.ts';
import { TIMED_OUT } from '../orchestrations/vocabulary.ts';
import { timestamp } from '../time.ts';
import { workflowOfRun } from '../workflows.ts';
import type { Workflow } from '../workflows.ts';
import { goesOnWaiting } from './schema.ts';
import type { Wait, WaitState, WaitStatus } from './wait.ts';

/** A result has these keys however its wait ended, so that an expression which reads one does not fail. */
const BLANK_RESULTS: Record<Wait['kind'], JsonObject> = {
  timer: {},
  approval: { decision: null, reason: null, value: null },
  webhook: { body: null, headers: null, event: null },
  condition: { payload: null },
};

/** The workflow that keeps a wait's time, and acts on its outcome. */
export const keeperOfWait = ({ run_id, goal_id }: Wait): Workflow =>
  run_id === null ? { workflow: 'goal', id: goal_id ?? '' } : workflowOfRun({ id: run_id, goal_id });

const momentOf = (at: string | null): number => (at === null ? Infinity : Date.parse(at));

const deadlineOf = ({ on_timeout, timeout_at }: Wait): number =>
  goesOnWaiting(on_timeout) ? Infinity : momentOf(timeout_at);

/** Gives the very same object if its `due_at` is right already. */
export function withDueTime(wait: WaitState, approval?: ApprovalState): WaitState {
  const moments = [momentOf(wait.wake_at), momentOf(wait.remind_at), deadlineOf(wait)];
  const soonest = Math.min(...moments, approval ? dueAt(approval) : Infinity);
  const due_at = soonest === Infinity ? null : timestamp(soonest);
  return due_at === wait.due_at ? wait : { ...wait, due_at };
}

export const isDue = ({ due_at }: Wait, now: number): boolean => momentOf(due_at) <= now;

export function ended(
  wait: WaitState,
  status: Exclude<WaitStatus, 'waiting'>,
  now: number,
  by: string | null = null,
  answer: JsonObject = {},
): WaitState {
  const at = timestamp(now);
  const result = { ...BLANK_RESULTS[wait.kind], ...answer, timed_out: status === 'timed_out', by, at };
  return { ...wait, status, ended_at: at, ended_by: by, remind_at: null, due_at: null, result };
}

function decided(wait: WaitState, { status, winning_decision }: ApprovalState, now: number): WaitState {
  if (status === 'expired') return ended(wait, 'timed_out', now);
  const { decision = null, choice = decision, actor, reason = null, value = null } = winning_decision ?? {};
  if (status !== 'approved' && status !== 'rejected') return ended(wait, 'cancelled', now, actor);
  return ended(wait, status === 'approved' ? 'woken' : status, now, actor, { decision: choice, reason, value });
}

/** The wait as time and its approval have left it, or the very same object. */
export function agedWait(wait: WaitState, approval: ApprovalState | undefined, now: number): WaitState {
  if (wait.status !== 'waiting') return wait;
  if (approval && approval.status !== 'pending') return decided(wait, approval, now);
  // After an outage both may have passed. Whichever came first decides.
  if (momentOf(wait.wake_at) <= Math.min(now, deadlineOf(wait))) return ended(wait, 'woken', now);
  if (deadlineOf(wait) <= now) return ended(wait, 'timed_out', now);
  if (now < momentOf(wait.remind_at)) return withDueTime(wait, approval);

  const { remind_every_ms, on_timeout } = wait;
  const remind_at = remind_every_ms === null ? null : timestamp(now + remind_every_ms);
  const escalated_at = wait.escalated_at ?? (on_timeout === 'escalate' ? timestamp(now) : null);
  return withDueTime({ ...wait, remind_at, escalated_at }, approval);
}

export type WaitOutcome =
  | { status: 'succeeded'; result: JsonObject; transition: string }
  /** A node may go on even so, if `reject` is one of its named decisions. */
  | { status: 'rejected'; result: JsonObject; transition?: string; error: string }
  /** `cancelled` asks for the whole run or goal to be cancelled, if it has not been. */
  | { status: 'expired' | 'cancelled'; error: string };

/** What an ended wait means for its step or its node. */
export function outcomeOf(wait: Wait, approval?: ApprovalState): WaitOutcome | undefined {
  const { status, on_timeout, decisions, result } = wait;
  if (result === null) return undefined;
  const transition = decisions.find((name) => name === result.decision);
  if (status === 'woken') return { status: 'succeeded', result, transition: transition ?? 'woken' };
  if (status === 'rejected') {
    const error = `The approval was ${approval ? describeOutcome(approval) : `rejected by ${wait.ended_by ?? ''}.`}`;
    return { status, result, transition, error };
  }
  if (status === 'cancelled') return { status, error: 'The wait was cancelled.' };
  if (on_timeout === 'resume') return { status: 'succeeded', result, transition: TIMED_OUT };
  return { status: on_timeout === 'cancel' ? 'cancelled' : 'expired', error: 'The wait timed out.' };
}
