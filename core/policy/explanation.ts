import { z } from 'zod';
import { StepId } from '../automations/schema.ts';
import { messageOf } from '../errors.ts';
import { Budget } from '../expressions/budget.ts';
import { holds } from '../expressions/template.ts';
import { JsonObject } from '../json.ts';
import { Id, Label, Name } from '../names.ts';
import { matches } from './judge.ts';
import type { Policy } from './schema.ts';
import { Effect, Risk } from './terms.ts';

const Source = z.enum(['step', 'tool_gate', 'gateway']);

export const PolicyQuestion = z
  .strictObject({
    tool: Label,
    args: JsonObject.optional().describe('Without them, conditions are listed and not evaluated'),
    source: Source.optional().describe(
      'Default: `tool_gate` for an agent or a tool that no step can call, else `step`',
    ),
    member: Name.optional().describe('Who makes the call. Default: you'),
    automation: Name.optional(),
    step: StepId.optional().describe('With `automation`: what this saved step asks for is counted too'),
    agent: Label.optional(),
    run_id: Label.optional(),
  })
  .meta({ id: 'PolicyQuestion' });
export type PolicyQuestion = z.infer<typeof PolicyQuestion>;

const WeighedRule = z.object({
  rule: z.string(),
  when: z.string().nullable(),
  holds: z.boolean().nullable().describe('Null if its condition was not, or could not be, evaluated'),
  error: z.string().optional(),
});
type WeighedRule = z.infer<typeof WeighedRule>;

export const Explanation = z
  .object({
    tool: z.string(),
    source: Source,
    member: Name,
    gate: z
      .enum(['pass', 'release', 'grant', 'ask', 'deny'])
      .describe('`release` means that a rule approves it, and `grant` that a standing grant does'),
    reason: z.string(),
    rule: z.string().nullable().describe('The rule or the grant that denies or approves it'),
    effect: Effect,
    risk: Risk,
    quorum: z.int(),
    approvers: z.array(Name).describe('Who could decide it'),
    needs_people: z.string().nullable().describe('Why no rule may approve it, if that is so'),
    obstacle: z.string().nullable().describe('What would stop it although policy does not, such as bad arguments'),
    depends_on: z.array(z.string()).describe('Conditions in doubt. The answer takes the stricter side of each'),
    rules: z.array(WeighedRule).describe('Each rule that names this tool, in the config’s order'),
    grants: z
      .array(z.object({ id: Id, created_by: Name, why_not: z.string().nullable() }))
      .describe('If it would ask: each active grant for this tool'),
  })
  .meta({ id: 'Explanation' });
export type Explanation = z.infer<typeof Explanation>;

export function rulesNaming({ tools, approval_policy }: Policy, { tool, args }: PolicyQuestion): WeighedRule[] {
  const budget = new Budget();
  const weigh = (list: string, i: number, pattern: string | undefined, when: string | undefined): WeighedRule[] => {
    if (pattern === undefined || !matches(pattern, tool)) return [];
    const rule = { rule: `${list}[${i}] (${pattern})`, when: when ?? null };
    try {
      return [{ ...rule, holds: when === undefined || (args ? holds(when, { args }, budget) : null) }];
    } catch (error) {
      return [{ ...rule, holds: null, error: messageOf(error) }];
    }
  };
  return [
    ...tools.flatMap(({ match, when }, i) => weigh('tools', i, match, when)),
    ...approval_policy.auto_approve.flatMap(({ tool, when }, i) => weigh('auto_approve', i, tool, when)),
  ];
}
