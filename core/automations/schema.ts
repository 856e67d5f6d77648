import { z } from 'zod';
import { AgentSpec } from '../agents/schema.ts';
import { Budget } from '../budgets/schema.ts';
import { Recipients } from '../chat/schema.ts';
import { Artifact } from '../goals/artifacts.ts';
import { Json, JsonObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { Name } from '../names.ts';
import { ID_PATTERN } from '../orchestrations/vocabulary.ts';
import { ToolClass } from '../policy/schema.ts';
import { ApprovalRules, Risk } from '../policy/terms.ts';
import { Problem } from '../problems.ts';
import { Duration, milliseconds, Timestamp } from '../time.ts';
import { Concurrency, Trigger } from '../triggers/schema.ts';
import { WaitSpec } from '../waits/schema.ts';

export const StepId = z.string().regex(ID_PATTERN, {
  error: 'An id starts with a letter, and is up to 64 letters, digits, "_" and "-".',
});

const Condition = z.union([z.string(), z.boolean()], {
  error: 'Expected an expression, such as "${{ input.amount > 0 }}".',
});
const OnOutcome = z.enum(['stop', 'continue']);

export const StepApproval = ApprovalRules.extend({
  title: z.string().optional().describe('Shown above the exact arguments, never in their place'),
  summary: z.string().optional().describe('Shown under the title'),
  fields: JsonObject.optional().describe('Labels and values to show'),
  approvers: z
    .union([z.array(z.string()).min(1), z.string()], {
      error: 'Expected a list of members and groups, or an expression.',
    })
    .optional()
    .describe('Narrows who may decide'),
  rework: StepId.optional().describe(
    'The step to run again, with `feedback`, when an approver sends this back. Default: the nearest agent step before it',
  ),
});
export type StepApproval = z.infer<typeof StepApproval>;

export const Retry = z.strictObject({
  attempts: z.int().min(1).max(LIMITS.attempts).optional().describe('Tries in all. Default: 3'),
  delay: Duration.optional().describe('The wait before the second try. Default: 1s'),
  backoff: z.number().min(1).max(100).optional().describe('Each wait is this many times the one before. Default: 2'),
  max_delay: Duration.optional().describe('The longest wait. Default: 1m, or `delay` if that is longer'),
});
export type Retry = z.infer<typeof Retry>;

export const STEP_KINDS = ['tool', 'agent', 'wait'] as const;

export const Step = z
  .strictObject({
    id: StepId.describe('Its name in expressions and `needs`'),
    description: z.string().optional().describe('Free text'),
    tool: z.string().min(1).max(200).optional().describe('The tool to call'),
    agent: AgentSpec.optional().describe('A model that works with tools'),
    wait: WaitSpec.optional().describe('A wait for a time, a decision, a webhook or a condition'),
    args: z
      .union([JsonObject, z.string()], { error: 'Expected a mapping of keys to values, or one expression.' })
      .optional()
      .describe('With `tool`: its arguments, or one expression that gives them'),
    needs: z
      .array(StepId)
      .optional()
      .describe(
        'The steps to wait for. With [] it starts at once; branches run in parallel. Default: every step above',
      ),
    if: Condition.optional().describe(
      'The step is skipped when this is false. If it names `item` or `index`, it skips single items',
    ),
    for_each: z
      .union([z.string(), z.array(Json)], { error: 'Expected a list, or an expression that gives one.' })
      .optional()
      .describe('Runs once for each `item`, with its `index`. Each item has its own gate'),
    concurrency: z.int().min(1).max(LIMITS.concurrency).optional().describe('Calls of `for_each` at once. Default: 8'),
    check: Condition.optional().describe('The step has failed when this is false. It sees `result`'),
    retry: Retry.optional().describe('How a call that fails is tried again'),
    timeout: Duration.refine((text) => milliseconds(text) <= milliseconds('1d'), {
      error: 'A call may take a day at most.',
    })
      .optional()
      .describe('For each try. Default: 30s, and 5m for a model call'),
    risk: Risk.optional().describe('High risk always needs a person. Saving `low` takes an admin'),
    approval: StepApproval.optional().describe('What people are shown, and terms that tighten those in `tools`'),
    skip_approval: z.boolean().optional().describe('Releases the write with a receipt. Saving it takes an admin'),
    on_error: OnOutcome.optional().describe('Whether the run goes on if the step fails. Default: stop'),
    on_reject: OnOutcome.optional().describe('The same, if it is rejected. Default: stop'),
    on_expire: OnOutcome.optional().describe('The same, if it expires. Default: stop'),
  })
  .meta({ id: 'Step', oneOf: STEP_KINDS.map((kind) => ({ required: [kind] })) });
export type Step = z.infer<typeof Step>;

const Steps = z.array(Step).max(LIMITS.steps, { error: `An automation has at most ${LIMITS.steps} steps.` });

const Notice = z.strictObject({
  when: z
    .array(z.enum(['succeeded', 'failed', 'rejected', 'expired', 'cancelled']))
    .min(1)
    .describe('The endings to report'),
  to: Recipients,
});

export const Automation = z
  .strictObject({
    name: Name.describe('Letters, digits, `_`, `-`, `.` and `@`'),
    description: z.string().optional().describe('Free text'),
    inputs: z
      .record(StepId, JsonObject)
      .optional()
      .describe('A JSON Schema for each. Required unless it has a default'),
    triggers: z
      .array(Trigger)
      .max(20)
      .optional()
      .describe('What starts it. Each has one of `cron`, `every` and `webhook`'),
    concurrency: Concurrency.optional().describe('Which runs may not overlap'),
    budget: Budget.optional().describe('Caps each run’s model spend'),
    steps: Steps.min(1, { error: 'An automation needs at least one step.' }).describe(
      'Each has one of `tool`, `agent` and `wait`',
    ),
    on_failure: Steps.optional().describe(
      'Steps that run when the run fails, not when it is rejected, expires or is cancelled. They see `error`',
    ),
    notify: z.array(Notice).max(20).optional().describe('Whom to tell in chat when the run ends'),
    output: Json.optional().describe('The run’s result'),
    transition: z.string().min(1).optional().describe('In a goal: the edge to take. It may be an expression'),
    artifact: Artifact.optional().describe('In a goal: what goes to the next node. It may hold expressions'),
  })
  .meta({ id: 'Automation', title: 'A Tollgate automation' });
export type Automation = z.infer<typeof Automation>;

export const AutomationSummary = z
  .object({ name: Name, version: z.int(), created_by: Name, created_at: Timestamp })
  .meta({ id: 'AutomationSummary' });
export type AutomationSummary = z.infer<typeof AutomationSummary>;

export const AutomationVersion = AutomationSummary.extend({
  definition: Automation,
  reports_to: z.string().optional().describe('The chat in which it was drafted or planned, where `chat.post` goes'),
}).meta({ id: 'AutomationVersion' });
export type AutomationVersion = z.infer<typeof AutomationVersion>;

const Warnings = z.array(Problem).describe('What today’s config would stop at run time');

export const SavedAutomation = z.object({ name: Name, version: z.int(), warnings: Warnings });
export type SavedAutomation = z.infer<typeof SavedAutomation>;

export const PlannedStep = ToolClass.pick({
  effect: true,
  gate: true,
  risk: true,
  reason: true,
  depends_on: true,
}).extend({
  id: StepId,
  tool: z.string(),
  needs: z.array(StepId),
  on_failure: z.boolean(),
  quorum: z.int(),
  approvers: z.array(z.string()).describe('Who may decide, before any expression narrows them'),
});
export type PlannedStep = z.infer<typeof PlannedStep>;

export const Plan = z
  .object({ name: Name, inputs: z.record(z.string(), JsonObject), steps: z.array(PlannedStep), warnings: Warnings })
  .meta({ id: 'Plan' });
export type Plan = z.infer<typeof Plan>;
