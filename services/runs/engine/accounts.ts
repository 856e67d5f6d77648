import type { CompiledStep } from '../../../core/automations/compile.ts';
import { isCapped, standingOf } from '../../../core/budgets/rules.ts';
import type { Account } from '../../../core/budgets/rules.ts';
import type { SpendAgainstCaps } from '../../../core/budgets/schema.ts';
import type { Transaction } from '../../../store/transaction.ts';
import { dayAccount, listRunAccounts } from '../../budgets/accounts.ts';
import type { Progress } from './progress.ts';

/** Every account that a step's model calls are charged to. */
export function accountsOf({ run, automation, tenant }: Progress, step: CompiledStep, tx: Transaction): Account[] {
  const { budgets } = tenant.config;
  return [...listRunAccounts(budgets, run, automation.definition, step), dayAccount(budgets, tx)];
}

export async function spendAgainstCaps(
  progress: Progress,
  step: CompiledStep,
  tx: Transaction,
): Promise<SpendAgainstCaps> {
  const capped = accountsOf(progress, step, tx).filter(isCapped);
  return { ...progress.run.spend, caps: capped.length === 0 ? [] : (await tx.ledger.balances(capped)).map(standingOf) };
}
