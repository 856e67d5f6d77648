import type { JsonObject } from '../../core/json.ts';
import type { PlanState } from '../../core/planner/schema.ts';
import type { Transaction } from '../../store/transaction.ts';

export const announce = (
  tx: Transaction,
  { id, draft_id, approval_id }: PlanState,
  type: string,
  data: JsonObject = {},
  actor: string | null = null,
): number => tx.emit(`workflow_planner.${type}`, { actor, approval_id }, { plan_id: id, draft_id, ...data });

/** Stores a plan, and wakes whoever has work because of it. */
export async function savePlan(tx: Transaction, plan: PlanState): Promise<void> {
  await tx.drafts.plans.save({ ...plan, updated_at: tx.at });
  const id = plan.status === 'planning' ? (plan.run_id ? null : plan.id) : plan.linked_channel_session_id;
  if (id) tx.send({ kind: 'wake', workflow: 'conversation', id });
}
