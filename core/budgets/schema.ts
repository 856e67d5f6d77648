import { z } from 'zod';
import { ApprovalRules } from '../policy/terms.ts';
import { Duration } from '../time.ts';

export const Spend = z.object({ tokens: z.int(), cost: z.number() }).meta({ id: 'Spend' });
export type Spend = z.infer<typeof Spend>;

export const Cap = z.strictObject({
  max_tokens: z.int().positive().optional().describe('Input and output together'),
  max_cost: z.number().positive().optional().describe('In the currency of the models’ prices'),
});
export type Cap = z.infer<typeof Cap>;

/** What a raise may set. Only a goal has hops and a deadline. */
export const GoalLimits = Cap.extend({
  max_hops: z.int().positive().optional(),
  deadline: Duration.optional().describe('From the goal’s start'),
});
export type GoalLimits = z.infer<typeof GoalLimits>;

export const OnLimit = z.enum(['pause_for_review', 'fail']);
export type OnLimit = z.infer<typeof OnLimit>;

export const Budget = Cap.extend({
  on_limit: OnLimit.optional().describe('Ask for a raise, or fail. Default: pause_for_review'),
});
export type Budget = z.infer<typeof Budget>;

export const Budgets = z.strictObject({
  step: Budget.optional().describe('Each agent step'),
  run: Budget.optional().describe('Each run'),
  day: Budget.optional().describe('All model and embedding calls together, from midnight UTC'),
  approval: ApprovalRules.optional().describe('Who may raise a cap'),
});
export type Budgets = z.infer<typeof Budgets>;

export const BudgetScope = z.enum(['step', 'run', 'goal', 'day']);
export type BudgetScope = z.infer<typeof BudgetScope>;

export const Standing = Spend.extend({ scope: BudgetScope, ...Cap.shape }).meta({ id: 'Standing' });
export type Standing = z.infer<typeof Standing>;

export const SpendAgainstCaps = Spend.extend({
  caps: z.array(Standing).describe('Each cap that applies, with what had been spent under it when this was asked'),
});
export type SpendAgainstCaps = z.infer<typeof SpendAgainstCaps>;

export const RAISE_CHOICES = ['raise', 'stop'];
