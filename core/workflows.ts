import type { ApprovalState } from './approvals/schema.ts';

/** A run, a goal, a conversation, or an approval that belongs to no run or goal. Its id is its workflow's id. */
export interface Workflow {
  workflow: 'run' | 'goal' | 'approval' | 'conversation';
  id: string;
  /** A goal's run is started by that goal's workflow, and by nothing else. */
  parent_id?: string;
}

export interface WorkflowRef {
  tenant_id: string;
  id: string;
  /** Set on a cluster, which has a UI to show labels in. */
  is_labelled?: boolean;
}

export const workflowOfRun = ({ id, goal_id }: { id: string; goal_id: string | null }): Workflow => ({
  workflow: 'run',
  id,
  parent_id: goal_id ?? undefined,
});

/** The workflow that keeps an approval's time, and acts on its outcome. */
export function keeperOf({ id, run_id, goal_id, automation }: ApprovalState): Workflow {
  if (run_id !== null && automation !== null) return workflowOfRun({ id: run_id, goal_id });
  return goal_id === null ? { workflow: 'approval', id } : { workflow: 'goal', id: goal_id };
}

/** What Temporal's own UI shows of a run or a goal: names and ids, and nothing that a user or a model wrote. */
export interface Label {
  name: string;
  status: string;
  summary: string;
}

/** The failure types of workflows whose run or goal has the status `failed`. */
export const RUN_FAILED = 'RunFailed';
export const GOAL_FAILED = 'GoalFailed';

/** Temporal's custom search attributes. Each is a keyword. */
export const ATTRIBUTES = { tenant: 'TollgateTenant', name: 'TollgateName', status: 'TollgateStatus' } as const;

export const keyword = (name: string): { name: string; type: 'KEYWORD' } => ({ name, type: 'KEYWORD' });

export const attributesOf = (tenant: string, label?: Label): { key: ReturnType<typeof keyword>; value: string }[] =>
  Object.entries({
    [ATTRIBUTES.tenant]: tenant,
    ...(label && { [ATTRIBUTES.name]: label.name, [ATTRIBUTES.status]: label.status }),
  }).map(([name, value]) => ({ key: keyword(name), value }));
