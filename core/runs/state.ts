import type { AgentState, Entry } from '../agents/journal.ts';
import type { Budget } from '../budgets/schema.ts';
import type { CallClaim } from '../calls/outcome.ts';
import type { JsonObject } from '../json.ts';
import type { Effect } from '../policy/terms.ts';
import { LIVE_STEP_STATUSES } from './schema.ts';
import type { RunError, RunStatus, RunSummary, Setback, StepStatus } from './schema.ts';

export interface RunState extends RunSummary {
  input: JsonObject;
  goal?: GoalContext;
  /** Rises with each change. A commit that was worked out from an older revision is refused. */
  revision: number;
  /** Rises with each rework and retry, so that asking again makes a new approval id. */
  round: number;
  /** What the approver wrote, for each step that rework runs again. */
  feedback: Record<string, string>;
  /** What stopped the `on_failure` steps in their turn. */
  on_failure_error: RunError | null;
  /** Whether its workflow has work left. A cancelled run stays open until its claimed writes have ended. */
  open: boolean;
  /** A retry moved it to or from a version that uses memory or knowledge, so it stays private on any version. */
  is_private?: true;
  /** The latest version at the last retry, if that retry stayed on an earlier one. */
  replaced_by?: number;
  /** The latest `on_failure` step that made a write before a retry, and the round in which the run failed. */
  rollback?: { step_id: string; round: number };
  /** The steps that made a write, and are absent from a version to which a retry moved the run. */
  removed_writes?: { step_id: string; tool: string }[];
  /** The steps whose results a retry discarded, each with the round that the retry began. */
  discarded_steps?: Record<string, { tool: string; round: number }>;
}

/** What expressions can read of `goal`. */
export const GOAL_FIELDS = ['id', 'objective', 'hop', 'node', 'wait'];

/** What a goal gives each of its runs. */
export interface GoalContext {
  id: string;
  objective: string;
  hop: number;
  node: string;
  budget: Budget;
  deadline_at: string | null;
  is_private: boolean;
  /** It holds the artifact. */
  handoff_id: string | null;
}

/** The `item` of a step that is not one item of a loop. */
export const WHOLE_STEP = -1;
/** The `item` under which a discarded step that made a write is kept for the timeline. */
export const DISCARDED_STEP = -2;

export interface StepKey {
  step_id: string;
  item: number;
}

export interface CallRef extends StepKey {
  call_id: string;
}

export interface StepState extends StepKey {
  status: StepStatus;
  attempts: number;
  started_at?: string;
  ended_at?: string;
  error?: string;
  /** The size of its result as JSON. */
  result_bytes?: number;
  /** It went wrong, and its `on_…: continue` let the run go on. */
  tolerated?: boolean;
  approval_id?: string;
  effect?: Effect;
  idempotent?: boolean;
  /** Its last attempt ended as an uncertain write, and nobody has said whether it took effect. */
  in_doubt?: boolean;
  /** An agent proposed it after an unresolved uncertain write to the same tool, so no rule may release it. */
  follows_doubt?: boolean;
  retry_at?: number;
  /** When a waiting step should be looked at again, whatever else happens. */
  wake_at?: number;
  wait_id?: string;
  call?: CallClaim;
  /** A person changed its arguments. */
  edited?: boolean;
  /** Set on an agent that has begun. Its work is done by the entries of its journal. */
  agent?: AgentState;
  entry?: Entry;
  loop?: { total: number; started: number; ended: number; bytes: number; setback?: Setback };
}

export const getResultBytes = (state: StepState | undefined): number => state?.result_bytes ?? state?.loop?.bytes ?? 0;

export const isLive = ({ status }: StepState): boolean => (LIVE_STEP_STATUSES as readonly string[]).includes(status);
export const isUnderWay = (status: RunStatus): boolean => ['running', 'waiting', 'paused'].includes(status);
