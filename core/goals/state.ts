import type { Budget, GoalLimits } from '../budgets/schema.ts';
import { own } from '../json.ts';
import type { JsonObject } from '../json.ts';
import { can } from '../members/roles.ts';
import type { Directory } from '../members/roles.ts';
import { automationsOf } from '../orchestrations/compile.ts';
import type { Orchestration } from '../orchestrations/schema.ts';
import type { Artifact } from './artifacts.ts';
import type { Goal, GoalAction } from './schema.ts';

export interface GoalState extends Omit<Goal, 'spend'> {
  input: JsonObject;
  /** Rises with each change, so that what was read outside a transaction can be checked inside it. */
  revision: number;
  /**
   * `at_node`: its run or wait is under way. `stranded`: that has ended, and no edge has been taken.
   * `crossing`: a handoff waits for approval, a resume or a raise. `at_terminal`: it has reached one.
   */
  stage: 'at_node' | 'stranded' | 'crossing' | 'at_terminal';
  /** The handoff that led to its latest node, and the one that is leaving it. */
  arrived_by: string | null;
  leaving_by: string | null;
  /** Counts the handoffs, waits and approvals that it has made, so that each has an id of its own. */
  serial: number;
  max_hops: number;
  budget: Budget;
  /** One of its automations reads notes or documents, so its artifacts and its runs' contents are its owner's. */
  is_private: boolean;
  is_paused: boolean;
  /** A request to raise a limit, which holds the goal until it is decided. */
  raising: { approval_id: string; proposal: GoalLimits; earlier_reason: string | null } | null;
  /** What could bring it back from a failure of its node. */
  remedies: Extract<GoalAction, 'retry' | 'rerun'>[];
}

/** What a run says of where its goal should go. */
export interface Farewell {
  transition?: string;
  artifact?: Artifact;
}

export const isHeld = ({ is_paused, raising }: GoalState): boolean => is_paused || raising !== null;

export function actionsOn({ status, ended_at, is_paused, remedies, wait_id }: GoalState): GoalAction[] {
  const waitsAgain: GoalAction[] = status === 'awaiting_transition' && wait_id ? ['rerun'] : [];
  return ended_at ? remedies : [...waitsAgain, is_paused ? 'resume' : 'pause', 'cancel'];
}

/** A name in `may_run` is not enough for a member who could publish anything under that name. */
export function mayRunOrchestration(directory: Directory, member: string, definition: Orchestration): boolean {
  const { may_run = [] } = own(directory.members, member) ?? {};
  const automations = automationsOf(definition);
  return (
    can(directory, member, 'run.start') ||
    (automations.length > 0 && automations.every((name) => may_run.includes(name))) ||
    (may_run.includes(definition.name) && !can(directory, member, 'orchestration.write'))
  );
}
