import { z } from 'zod';
import { ApprovalStatus } from '../approvals/schema.ts';
import { Automation, Plan } from '../automations/schema.ts';
import { MessageText, Surface } from '../conversations/schema.ts';
import type { Origin } from '../conversations/schema.ts';
import { Id, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Problem } from '../problems.ts';
import { Timestamp } from '../time.ts';

export const PLANNER_LIMITS = {
  /** Times that a draft goes back to the model with the validator's findings. */
  repairs: 3,
  /** Answers and changes in one session. */
  messages: 20,
  questions: 3,
  catalogue_characters: 200_000,
} as const;

const Lines = z.array(z.string());

export const BlockedCapability = z.object({
  tool: z.string(),
  cause: z
    .enum(['not_allowed', 'denied', 'missing'])
    .describe('Outside the requester’s or the channel’s bounds, denied by policy, or not in the catalogue'),
  reason: z.string(),
});
export type BlockedCapability = z.infer<typeof BlockedCapability>;

const PlannerStatus = z.enum(['planning', 'clarifying', 'ready', 'failed', 'applied', 'cancelled']);

export const PlannerSession = z
  .object({
    id: Id,
    mode: z.literal('workflow_planning'),
    status: PlannerStatus.describe('`clarifying` waits for answers, and `ready` for a review'),
    request: z.string(),
    source_platform: Surface,
    source_channel: z.string().nullable(),
    requesting_actor: Name,
    created_by_agent: z.boolean().describe('A conversation’s agent passed the request on'),
    linked_channel_session_id: Id.nullable().describe('The conversation that it came from'),
    draft_id: Id.nullable().describe('Changes with each draft'),
    revision: z.int().describe('How many drafts there have been'),
    summary: z.string().nullable(),
    questions: Lines,
    messages: z.array(z.object({ questions: Lines, text: z.string(), actor: Name, at: Timestamp })),
    known_requirements: Lines,
    missing_requirements: Lines,
    allowed_tools: Lines.describe('What the requester and the channel allow'),
    granted_tools: Lines.describe('What an approval has added, for this plan alone'),
    required_tools: Lines,
    blocked_tools: Lines,
    blocked_capabilities: z.array(BlockedCapability),
    approval_status: z.enum(['not_required', ...ApprovalStatus.options]).describe('Of the request for blocked tools'),
    approval_id: Id.nullable(),
    docs_mcp_enabled: z.boolean(),
    validation_state: z.enum(['incomplete', 'valid', 'blocked', 'needs_approval']),
    problems: z.array(Problem).describe('What the validator still finds, if repairs did not help'),
    automation: Automation.nullable(),
    yaml: z.string().nullable(),
    preview: Plan.nullable().describe('Each step, with the gate that it will meet'),
    error: z.string().nullable(),
    run_ids: z.array(Id).describe('The model’s runs'),
    applied: z.object({ name: Name, version: z.int(), by: Name, at: Timestamp }).nullable(),
    review_url: z.string(),
    created_at: Timestamp,
    updated_at: Timestamp,
  })
  .meta({ id: 'PlannerSession' });
export type PlannerSession = z.infer<typeof PlannerSession>;

type Derived =
  'mode' | 'source_platform' | 'source_channel' | 'blocked_tools' | 'yaml' | 'review_url' | 'validation_state';

export interface PlanState extends Omit<PlannerSession, Derived> {
  origin: Origin;
  /** The run that is under way. While it is `planning` without one, one is due. */
  run_id: string | null;
  /** The draft that the validator sent back. */
  rejected?: { draft: unknown; repairs: number };
}

export const PlanRequest = z.strictObject({ text: MessageText });

export const ApplyPlan = z.strictObject({
  revision: z.int().optional().describe('The revision that you reviewed. If there is a later one, the answer is 409'),
  name: Name.optional().describe('Default: the name in the draft'),
});
export type ApplyPlan = z.infer<typeof ApplyPlan>;

export const PlannerQuery = PageQuery.extend({ status: PlannerStatus.optional() });
export type PlannerQuery = z.infer<typeof PlannerQuery>;
