import { Decimal } from '../decimal.ts';
import type { Budget, BudgetScope, Cap, OnLimit, Spend, SpendAgainstCaps, Standing } from './schema.ts';

/** One line of the ledger, and the caps on it. */
export interface Account extends Budget {
  scope: BudgetScope;
  key: string;
}

export interface Balance extends Standing {
  key: string;
  on_limit?: OnLimit;
  /** Held for model calls that are under way. */
  reserved: Spend;
}

/** Per million tokens. */
export interface Price {
  input: number;
  output: number;
}

export interface Need {
  input_tokens: number;
  output_tokens: { least: number; most: number };
  price: Price;
}

export type Room = { output_tokens: number } | { is_held: true } | { over: Balance; proposal: Cap };

export const NOTHING: Spend = { tokens: 0, cost: 0 };

export const sum = (...spends: Spend[]): Spend => ({
  tokens: spends.reduce((total, { tokens }) => total + tokens, 0),
  cost: Decimal.sum(0, ...spends.map(({ cost }) => cost)).toNumber(),
});

export const priced = (input: number, output: number, price: Price): Spend => ({
  tokens: input + output,
  cost: Decimal.mul(input, price.input).plus(Decimal.mul(output, price.output)).times(1e-6).toNumber(),
});

export const isCapped = ({ max_tokens, max_cost }: Cap): boolean => (max_tokens ?? max_cost) !== undefined;

/** An automation may lower what the config allows, and never raise it. */
export function tighter(config: Budget = {}, author: Budget = {}): Budget {
  const least = (key: keyof Cap): number | undefined =>
    [config[key], author[key]].sort((a = Infinity, b = Infinity) => a - b)[0];
  const on_limit = config.on_limit === 'fail' ? 'fail' : author.on_limit;
  return { max_tokens: least('max_tokens'), max_cost: least('max_cost'), on_limit };
}

function outputThatFits({ max_tokens = Infinity, max_cost = Infinity }: Cap, used: Spend, need: Need): number {
  const after = sum(used, priced(need.input_tokens, 0, need.price));
  if (after.cost > max_cost) return -1;
  const affordable =
    need.price.output > 0
      ? Decimal.sub(max_cost, after.cost).times(1e6).divToInt(need.price.output).toNumber()
      : Infinity;
  return Math.floor(Math.min(max_tokens - after.tokens, affordable));
}

/** How long a reply a model call may ask for, so that even its worst case, with all others', passes no cap. */
export function roomFor(balances: Balance[], need: Need): Room {
  const { least, most } = need.output_tokens;
  const short = balances.filter((balance) => outputThatFits(balance, balance, need) < least);
  const over = short.find(({ on_limit }) => on_limit === 'fail') ?? short[0];
  if (over) {
    const worst = sum(over, priced(need.input_tokens, most, need.price));
    const raised = (cap: number | undefined, wanted: number): number | undefined =>
      cap === undefined || cap >= wanted ? undefined : Math.max(2 * cap, wanted);
    return {
      over,
      proposal: { max_tokens: raised(over.max_tokens, worst.tokens), max_cost: raised(over.max_cost, worst.cost) },
    };
  }
  const output_tokens = Math.min(most, ...balances.map((balance) => outputThatFits(balance, balance, need)));
  // Calls mostly cost less than was held for them, so it is worth waiting for them to end.
  const is_held = balances.some(
    (balance) => outputThatFits(balance, sum(balance, balance.reserved), need) < output_tokens,
  );
  return is_held ? { is_held } : { output_tokens };
}

export const standingOf = ({ scope, tokens, cost, max_tokens, max_cost }: Standing): Standing => ({
  scope,
  tokens,
  cost,
  max_tokens,
  max_cost,
});

const money = (cost: number): string =>
  cost.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: cost < 1 ? 4 : 2 });
const count = (tokens: number): string => tokens.toLocaleString('en');

export function describeStanding({ scope, tokens, cost, max_tokens, max_cost }: Standing): string {
  const parts = [
    ...(max_cost === undefined ? [] : [`${money(cost)} of ${money(max_cost)}`]),
    ...(max_tokens === undefined ? [] : [`${count(tokens)} of ${count(max_tokens)} tokens`]),
  ];
  return `${scope === 'day' ? 'today' : `this ${scope}`}: ${parts.join(' and ')}`;
}

export const describeTotal = ({ tokens, cost }: Spend): string => `${money(cost)} (${count(tokens)} tokens)`;

export function describeSpend({ caps, ...spend }: SpendAgainstCaps): string {
  const total = describeTotal(spend);
  return caps.length === 0 ? `${total}, with no cap` : [total, ...caps.map(describeStanding)].join('; ');
}
