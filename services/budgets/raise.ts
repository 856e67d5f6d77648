import type { ApprovalState } from '../../core/approvals/schema.ts';
import type { Account } from '../../core/budgets/rules.ts';
import type { BudgetScope, Cap } from '../../core/budgets/schema.ts';
import type { Transaction } from '../../store/transaction.ts';
import { wakeKeeper, withdrawApproval } from '../approvals/record.ts';

/** What a request for a raise shows in place of a tool, so that chat can route it. */
export const raiseTool = (scope: BudgetScope): string => `budget.raise_${scope}`;

/** Whatever else waits at the same cap carries on too, and asks again only if it must. */
export async function raiseCap(
  tx: Transaction,
  { key, scope }: Pick<Account, 'key' | 'scope'>,
  { max_tokens, max_cost }: Cap,
  {
    run_id,
    goal_id,
    step_id,
    winning_decision,
  }: Pick<ApprovalState, 'run_id' | 'goal_id' | 'step_id' | 'winning_decision'>,
): Promise<void> {
  await tx.ledger.raise(key, { max_tokens, max_cost });
  tx.emit(
    'budget.raised',
    { actor: winning_decision?.actor, run_id, goal_id },
    { scope, max_tokens: max_tokens ?? null, max_cost: max_cost ?? null },
  );
  const sharing = { day: {}, goal: { goal_id: key }, run: { run_id: key }, step: { run_id: run_id ?? '' } }[scope];
  for (const { state } of await tx.approvals.pending({ source: 'budget', ...sharing })) {
    if (state.tool !== raiseTool(scope) || (scope === 'step' && state.step_id !== step_id)) continue;
    await withdrawApproval(tx, state.id, null, 'the cap has been raised');
    wakeKeeper(tx, state);
  }
}
