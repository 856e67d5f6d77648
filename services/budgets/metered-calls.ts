import type { Model } from '../../core/agents/schema.ts';
import { unpriced } from '../../core/agents/validate.ts';
import { describeStanding, isCapped, priced, roomFor, sum } from '../../core/budgets/rules.ts';
import type { Account } from '../../core/budgets/rules.ts';
import type { Budgets } from '../../core/budgets/schema.ts';
import { Refusal } from '../../core/errors.ts';
import type { Transaction } from '../../store/transaction.ts';
import { ToolFailure } from '../../tools/tool.ts';
import type { CallContext } from '../../tools/tool.ts';
import type { Tenant } from '../tenant.ts';
import { dayAccount, listRunAccounts } from './accounts.ts';

/** The tool call that causes a model call. Its `run_id` names no run if the call came through the gateway. */
export type SpendOrigin = Pick<CallContext, 'run_id' | 'step_id' | 'reportSpend'>;

interface TokenUsage {
  input: number;
  output: number;
}

interface MeteredCall {
  model: Model;
  max_usage: TokenUsage;
  origin?: SpendOrigin;
}

export class BudgetExceededError extends Refusal {
  readonly code = 'budget_exceeded';

  constructor(message: string) {
    super('conflict', message);
  }
}

async function listAccounts(tx: Transaction, budgets: Budgets, origin?: SpendOrigin): Promise<Account[]> {
  const day = dayAccount(budgets, tx);
  const run = origin && (await tx.runs.find(origin.run_id));
  const { definition } = (run && (await tx.automations.find(run.automation, run.version))) ?? {};
  if (!run || !definition) return [day];
  const step = [...definition.steps, ...(definition.on_failure ?? [])].find(({ id }) => id === origin.step_id);
  return [...listRunAccounts(budgets, run, definition, step), day];
}

/**
 * Makes a model or embedding call that is not an agent's turn. `max_usage` is charged before the call and the unused
 * part is refunded after it, so a crash leaves no reservation. Without a reported `usage`, nothing is refunded.
 *
 * @throws BudgetExceededError if `max_usage` does not fit under every cap. `invoke` is then not called.
 */
export async function callWithinBudget<Result>(
  { store, config }: Pick<Tenant, 'store' | 'config'>,
  { model, max_usage, origin }: MeteredCall,
  invoke: () => Promise<{ result: Result; usage?: TokenUsage }>,
): Promise<Result> {
  const { price = { input: 0, output: 0 } } = model;
  const maxSpend = priced(max_usage.input, max_usage.output, price);
  const accountKeys = await store.write(async (tx) => {
    const accounts = await listAccounts(tx, config.budgets, origin);
    if (!model.price && accounts.some(({ max_cost }) => max_cost)) throw new BudgetExceededError(unpriced(model.model));
    const balances = await tx.ledger.balances(accounts);
    const output_tokens = { least: max_usage.output, most: max_usage.output };
    if (!('output_tokens' in roomFor(balances, { input_tokens: max_usage.input, output_tokens, price }))) {
      const standings = balances.filter(isCapped).map(describeStanding).join('; ');
      throw new BudgetExceededError(`The model was not asked, as it could pass a cap (${standings}).`);
    }
    const keys = accounts.map(({ key }) => key);
    await tx.ledger.charge(keys, maxSpend);
    return keys;
  });
  origin?.reportSpend?.(maxSpend);
  async function refundUnused({ input, output }: TokenUsage): Promise<void> {
    const refund = sum(priced(input, output, price), { tokens: -maxSpend.tokens, cost: -maxSpend.cost });
    await store.write((tx) => tx.ledger.charge(accountKeys, refund));
    origin?.reportSpend?.(refund);
  }

  const { result, usage } = await invoke().catch(async (error: unknown) => {
    if (error instanceof ToolFailure && error.kind !== 'unknown') await refundUnused({ input: 0, output: 0 });
    throw error;
  });
  if (usage) await refundUnused(usage);
  return result;
}
