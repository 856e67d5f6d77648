import { z } from 'zod';
import { JsonObject } from '../json.ts';
import { Id, Label } from '../names.ts';

export const LONGEST_WAIT_SECONDS = 600;

/** Policy matches names as text, so a name may not hide anything from a rule or from a reader. */
export const ToolName = z.string().regex(/^[^\p{C}\p{Z}]([^\p{C}\p{Zl}\p{Zp}]{0,198}[^\p{C}\p{Z}])?$/u, {
  error: 'A tool’s name is up to 200 visible characters.',
});

export const Labels = z.strictObject({
  agent: Label.optional().describe('What the caller calls itself. It proves nothing'),
  run_id: Label.optional().describe('The caller’s own name for its session or run'),
});
export type Labels = z.infer<typeof Labels>;

export const WaitSeconds = z.number().min(0).max(LONGEST_WAIT_SECONDS);

export const GateRequest = Labels.extend({
  tool: ToolName,
  args: JsonObject.default({}),
  wait: WaitSeconds.default(25).describe('Seconds to hold the request while people decide'),
}).meta({ id: 'GateRequest' });
export type GateRequest = z.input<typeof GateRequest>;

export const GateAnswer = z
  .object({
    decision: z.enum(['allow', 'deny', 'pending']).describe('On `pending`, send the same request again'),
    reason: z.string(),
    args_hash: z.string().describe('SHA-256 of the arguments as RFC 8785 JSON'),
    decided_by: z.string().optional().describe('A member, or `policy`'),
    approval_id: Id.optional(),
    replayed: z.literal(true).optional().describe('This answer was given before, to the same Idempotency-Key'),
  })
  .meta({ id: 'GateAnswer' });
export type GateAnswer = z.infer<typeof GateAnswer>;
