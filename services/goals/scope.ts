import type { Scope } from '../../core/expressions/cel.ts';
import type { GoalContext } from '../../core/runs/state.ts';
import type { Queries } from '../../store/transaction.ts';

/** What expressions see of a goal, in its runs and in its own nodes and edges. */
export async function goalScope(from: Queries, { id, objective, hop, node, handoff_id }: GoalContext): Promise<Scope> {
  const { artifact = null, source_wait_id } = (await from.handoffs.find(handoff_id)) ?? {};
  const wait = source_wait_id ? await from.waits.find(source_wait_id) : undefined;
  return { goal: { id, objective, hop: BigInt(hop), node, wait: wait?.result ?? null }, artifact };
}
