import { z } from 'zod';
import { Name } from '../names.ts';
import { ApprovalRules, Effect, Risk } from './terms.ts';

const Pattern = z.string().min(1).max(200).describe('A tool’s name, in which `*` stands for any text');
const When = z.string().describe('A CEL condition on `args`');

export const ToolRule = z.strictObject({
  match: Pattern,
  when: When.optional(),
  deny: z.boolean().optional().describe('Refuse the call, even one approved before the rule was added'),
  effect: Effect.optional().describe('A read passes; a write waits for a decision'),
  risk: Risk.optional().describe('High risk always needs a person. Default: normal'),
  idempotent: z
    .boolean()
    .optional()
    .describe('Sending it twice with one idempotency key has one effect, so it may be retried'),
  approval: ApprovalRules.optional().describe('Who decides, and by when'),
});
export type ToolRule = z.infer<typeof ToolRule>;

export const AutoApproveRule = z.strictObject({
  risk: z
    .enum(['low', 'normal'], {
      error: 'Give the risk that this rule covers: low or normal. High risk always needs a person.',
    })
    .describe('The call’s risk must equal this'),
  automation: Name.optional().describe('Only calls of this automation'),
  step: Name.optional().describe('Only calls of steps with this id'),
  tool: Pattern.optional(),
  when: When.optional(),
  max_cost: z.number().positive().optional().describe('The run’s model spend must be below this'),
  reason: z.string().max(500).optional().describe('Written on the receipt'),
});
export type AutoApproveRule = z.infer<typeof AutoApproveRule>;

export interface Policy {
  tools: ToolRule[];
  approval_policy: { auto_approve: AutoApproveRule[] };
}

export const ToolClass = z
  .object({
    name: z.string(),
    description: z.string(),
    effect: Effect,
    gate: z
      .enum(['pass', 'release', 'ask', 'deny'])
      .describe('`release` means that a rule approves it, with a receipt'),
    risk: Risk,
    reason: z.string(),
    depends_on: z.array(z.string()).describe('Conditions on the arguments that may change the answer'),
    input_schema: z.record(z.string(), z.unknown()),
  })
  .meta({ id: 'Tool' });
export type ToolClass = z.infer<typeof ToolClass>;

export const ToolList = z.object({
  items: z.array(ToolClass),
  next_cursor: z.null(),
  unavailable: z.array(z.object({ source: z.string(), error: z.string() })).describe('Sources that did not answer'),
});
export type ToolList = z.infer<typeof ToolList>;
