import { Refusal } from '../../core/errors.ts';
import { requireAdmin, requireCapability } from '../../core/members/roles.ts';
import type { Run, RunStatus } from '../../core/runs/schema.ts';
import { isUnderWay } from '../../core/runs/state.ts';
import type { RunState } from '../../core/runs/state.ts';
import { workflowOfRun } from '../../core/workflows.ts';
import type { Transaction } from '../../store/transaction.ts';
import { withdrawApproval } from '../approvals/record.ts';
import { visibleRun } from '../members/access.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { getRun } from './read.ts';

interface Action {
  event: string;
  appliesTo: (status: RunStatus) => boolean;
  /** Asking for what is already so is not an error. */
  isAlready: (status: RunStatus) => boolean;
  apply: (tx: Transaction, run: RunState, actor: string | null) => Partial<RunState> | Promise<Partial<RunState>>;
}

const ACTIONS = {
  pause: {
    event: 'paused',
    appliesTo: isUnderWay,
    isAlready: (status) => status === 'paused',
    apply: () => ({ status: 'paused' }),
  },
  resume: {
    event: 'resumed',
    appliesTo: (status) => status === 'paused',
    isAlready: (status) => status === 'running' || status === 'waiting',
    apply: (_tx, { queued }) => ({ status: queued ? 'waiting' : 'running' }),
  },
  cancel: {
    event: 'cancelled',
    appliesTo: isUnderWay,
    isAlready: (status) => status === 'cancelled',
    async apply(tx, run, actor) {
      for (const { state } of await tx.approvals.pending({ run_id: run.id })) {
        // Cancelling cannot say whether a write happened, so that question stays open.
        if (state.source !== 'uncertain_write') await withdrawApproval(tx, state.id, actor, 'the run was cancelled');
      }
      return { status: 'cancelled', ended_at: tx.at };
    },
  },
} satisfies Record<string, Action>;

export type RunAction = keyof typeof ACTIONS;

export async function controlRun(tenant: Tenant, caller: Caller, id: string, name: RunAction): Promise<Run> {
  requireCapability(tenant.config, caller, 'run.control');
  await tenant.store.write((tx) =>
    once(tx, caller, async () => {
      const run = await visibleRun(tenant, caller, id, tx);
      if (run.goal_id) authorizeGoalRunAction(run, caller, name);
      await actOnRun(tx, run, name, caller.member);
      return id;
    }),
  );
  return getRun(tenant, caller, id);
}

/** A goal keeps its run in step with itself, and only its owner may change it. */
export function authorizeGoalRunAction(
  { id, goal_id, requested_by }: RunState,
  caller: Caller,
  name: RunAction | 'retry',
): void {
  if (name !== 'cancel') throw new Refusal('conflict', `${id} belongs to ${goal_id ?? ''}. Ask that goal to ${name}.`);
  if (caller.member !== requested_by) requireAdmin(caller, `cancel a run of ${requested_by}’s goal`);
}

/** Whoever calls this has authorised it. */
export async function actOnRun(tx: Transaction, run: RunState, name: RunAction, actor: string | null): Promise<void> {
  const action: Action = ACTIONS[name];
  const { id, goal_id, status } = run;
  if (action.isAlready(status)) return;
  if (!action.appliesTo(status)) {
    throw new Refusal('conflict', `${id} cannot be ${action.event}: its status is ${status}.`, {
      current_status: status,
    });
  }
  await tx.runs.save({ ...run, ...(await action.apply(tx, run, actor)) });
  tx.emit(`run.${action.event}`, { actor, run_id: id, goal_id });
  tx.send({ kind: 'wake', ...workflowOfRun(run) });
}
