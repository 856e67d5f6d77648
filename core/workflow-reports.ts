// What activities report to their workflows, and so what Temporal's UI and CLI show. Each field is an id, a name, a
// status, a count or a time: no argument, result, or text of a user or a model may enter a history.
import type { ApprovalState, ApprovalStatus } from './approvals/schema.ts';
import type { Ending } from './gate/calls.ts';
import type { GoalStatus } from './goals/schema.ts';
import type { RunStatus, StepStatus } from './runs/schema.ts';
import type { Label } from './workflows.ts';

/** The payload of the signal `decision`. It releases nothing: the next activity reads the approval from the store. */
export interface DecisionSignal {
  approval_id: string;
  status: ApprovalStatus;
  actor: string | null;
  decided_at: string;
}

/** One entry of `waiting_for`. */
export interface Blocker {
  kind: 'approval' | 'call' | 'retry' | 'wait' | 'run' | 'resume' | 'concurrency' | 'transition' | 'follow_up';
  /** Of the approval, the wait or the run. */
  id?: string;
  step_id?: string;
  tool?: string;
  /** How many calls or retries of the step this entry stands for. */
  count?: number;
  /** When an approval expires, a retry starts or a wait is next examined. */
  until?: string;
}

/** The most entries in `waiting_for`. */
export const MAX_BLOCKERS = 10;

/** The result of the query `status`. */
export interface WorkflowStatus<Status extends string = string> {
  status: Status;
  waiting_for: Blocker[];
}

/** A step, or `count` of its items or its agent's calls, with the status in which an activity left it. */
export interface StepReport {
  step_id: string;
  tool?: string;
  status: StepStatus;
  count?: number;
  /** The stored state of its approval, if it has one and stands for a single call. */
  approval?: { id: string; status: ApprovalStatus; actor?: string };
}

export interface RunReport extends WorkflowStatus<RunStatus> {
  done: boolean;
  /** When to advance again if no signal arrives first. */
  wake_in_ms: number | null;
  /** The number of calls that outlasted the activity. */
  call_count: number;
  steps: StepReport[];
  /** The number of entries that did not fit in `steps`. */
  omitted_step_count?: number;
  failed_step_id?: string;
  label?: Label;
}

export interface GoalReport extends WorkflowStatus<GoalStatus> {
  done: boolean;
  wake_in_ms: number | null;
  node?: string;
  hops?: number;
  /** A run whose workflow should be running. */
  run_id: string | null;
  label?: Label;
  run_label?: Label;
}

export interface ApprovalReport extends WorkflowStatus<ApprovalStatus> {
  /** When to call the same activity again, or null if its stage is complete. */
  wake_in_ms: number | null;
  actor?: string;
  tool?: string;
  /** How an outside agent's call ended. */
  outcome?: Ending['outcome'];
}

export const createApprovalBlocker = ({ id, expires_at }: ApprovalState): Blocker => ({
  kind: 'approval',
  id,
  until: expires_at,
});

/** One line for the summary of a timer or an activity. Temporal limits a summary to 400 bytes. */
export function describeBlockers([first, ...others]: Blocker[]): string {
  if (!first) return 'the next check';
  const { kind, id, step_id, tool, count = 1 } = first;
  const words = [
    count > 1 ? `${count} × ${kind}` : kind,
    id,
    step_id && `of step ${step_id}`,
    tool && `(${tool})`,
    others.length > 0 && 'and more',
  ];
  return words.filter(Boolean).join(' ').slice(0, 300);
}
