import { NOTHING, sum } from '../../core/budgets/rules.ts';
import type { Account, Balance } from '../../core/budgets/rules.ts';
import type { Cap, Spend } from '../../core/budgets/schema.ts';
import { Table } from './table.ts';

/** The two holders that are not model calls under way. */
const SPENT = 'spent';
const RAISED = 'raised';

/** An account has a row for what was spent, one for its raised cap, and one for each call that holds part of it. */
export class Ledger extends Table<'spend'> {
  protected readonly name = 'spend';

  async balances(accounts: Account[]): Promise<Balance[]> {
    const rows = await this.#rows(accounts.map(({ key }) => key));
    return accounts.map(({ max_tokens, max_cost, ...account }) => {
      const total = (counts: (holder: string) => boolean): Spend =>
        sum(...rows.filter(({ key, holder }) => key === account.key && counts(holder)));
      const raised = total((holder) => holder === RAISED);
      return {
        ...account,
        ...total((holder) => holder === SPENT),
        reserved: total((holder) => holder !== SPENT && holder !== RAISED),
        max_tokens: max_tokens && Math.max(max_tokens, raised.tokens),
        max_cost: max_cost && Math.max(max_cost, raised.cost),
      };
    });
  }

  hold(holder: string, keys: string[], { tokens, cost }: Spend): Promise<void> {
    return this.insert(
      keys.map((key) => ({ key, holder, tokens, cost })),
      { key: ['key', 'holder'], columns: ['tokens', 'cost'] },
    );
  }

  async release(holder: string): Promise<void> {
    await this.delete().where('holder', '=', holder).execute();
  }

  async charge(keys: string[], spend: Spend): Promise<void> {
    const rows = await this.#rows(keys, SPENT);
    for (const key of keys) await this.hold(SPENT, [key], sum(spend, ...rows.filter((row) => row.key === key)));
  }

  /** Caps are set, not added to, so that two raises for one shortage make one. */
  async raise(key: string, { max_tokens = 0, max_cost = 0 }: Cap): Promise<void> {
    const [{ tokens, cost } = NOTHING] = await this.#rows([key], RAISED);
    await this.hold(RAISED, [key], { tokens: Math.max(tokens, max_tokens), cost: Math.max(cost, max_cost) });
  }

  #rows(keys: string[], holder?: string): Promise<(Spend & { key: string; holder: string })[]> {
    return this.select()
      .select(['key', 'holder', 'tokens', 'cost'])
      .where('key', 'in', keys)
      .where((eb) => eb.and({ holder }))
      .execute();
  }
}
