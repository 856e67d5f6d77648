import { z } from 'zod';
import { JsonObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { Label } from '../names.ts';
import { ApprovalRules, Risk } from '../policy/terms.ts';

// Approvals for code that runs elsewhere. Tollgate keeps the decision; acting on it is that code's business.

const UrlCallback = z.strictObject({
  url: z.string().max(2000).describe('It gets a POST of `{ approval_id }`. Its host must be in `http.allow`'),
});

const SignalCallback = z.strictObject({
  workflow_id: z.string().min(1).max(1000),
  signal: z
    .string()
    .regex(/^tollgate\.[\w-]{16,100}$/, { error: 'Expected "tollgate." and 16 to 100 random letters and digits.' })
    .describe('It has no payload, and is sent only if the workflow’s memo has a key of this name'),
});
export type SignalCallback = z.infer<typeof SignalCallback>;

export const Callback = z.union([UrlCallback, SignalCallback], {
  error: 'Expected { url }, or { workflow_id, signal }.',
});
export type Callback = z.infer<typeof Callback>;

export const ExternalRequest = z
  .strictObject({
    title: z.string().min(1).max(500),
    summary: z.string().max(LIMITS.reason_characters).optional(),
    args: JsonObject.describe('Exactly what is to be approved'),
    tool: Label.optional().describe('The name by which `tools` rules and chat routes know it. Default: `external`'),
    risk: Risk.optional(),
    approval: ApprovalRules.optional(),
    agent: Label.optional(),
    run_id: Label.optional().describe('Your own name for the work that asks'),
    callback: Callback.optional().describe('Told once it is settled'),
  })
  .meta({ id: 'ApprovalRequest' });
export type ExternalRequest = z.infer<typeof ExternalRequest>;

export const Withdrawal = z.strictObject({ reason: z.string().max(LIMITS.reason_characters).optional() });
export type Withdrawal = z.infer<typeof Withdrawal>;

const SHORTEST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 3_600_000;
const PATIENCE_MS = 3 * 86_400_000;

/** The wait before a callback's next try, or null to give up. Waiting as long again as it has taken doubles each wait. */
export const callbackDelay = (failing_for_ms: number, retry_after_ms = 0): number | null =>
  failing_for_ms > PATIENCE_MS
    ? null
    : Math.min(Math.max(failing_for_ms, retry_after_ms, SHORTEST_WAIT_MS), LONGEST_WAIT_MS);
