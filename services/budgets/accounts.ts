import type { Automation } from '../../core/automations/schema.ts';
import { tighter } from '../../core/budgets/rules.ts';
import type { Account } from '../../core/budgets/rules.ts';
import type { Budget, Budgets } from '../../core/budgets/schema.ts';
import type { RunState } from '../../core/runs/state.ts';
import type { Transaction } from '../../store/transaction.ts';

export const dayAccount = ({ day }: Budgets, { at }: Pick<Transaction, 'at'>): Account => ({
  scope: 'day',
  key: at.slice(0, 10),
  ...day,
});

/** The step, run and goal accounts that a call of `step` is charged to. Only an agent step has its own account. */
export function listRunAccounts(
  budgets: Budgets,
  run: RunState,
  definition: Automation,
  step: { id: string; agent?: { budget?: Budget } } | undefined,
): Account[] {
  return [
    ...(step?.agent
      ? [{ scope: 'step', key: `${run.id} ${step.id}`, ...tighter(budgets.step, step.agent.budget) } as const]
      : []),
    { scope: 'run', key: run.id, ...tighter(budgets.run, definition.budget) },
    ...(run.goal ? [{ scope: 'goal', key: run.goal.id, ...run.goal.budget } as const] : []),
  ];
}
