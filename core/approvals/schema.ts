import { z } from 'zod';
import { StepId } from '../automations/schema.ts';
import { SpendAgainstCaps } from '../budgets/schema.ts';
import { WriteAttempt } from '../calls/schema.ts';
import { Json, JsonObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { Credential } from '../members/roles.ts';
import { Id, Label, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Risk } from '../policy/terms.ts';
import type { Terms } from '../policy/terms.ts';
import { Timestamp } from '../time.ts';

export const ApprovalStatus = z.enum([
  'pending',
  'approved',
  'rejected',
  'reworked',
  'superseded',
  'expired',
  'cancelled',
]);
export type ApprovalStatus = z.infer<typeof ApprovalStatus>;

export const ApprovalSource = z.enum([
  'step',
  'agent_call',
  'question',
  'budget',
  'uncertain_write',
  'wait',
  'handoff',
  'tool_gate',
  'gateway',
  'external',
  'blocked_capability',
]);
export type ApprovalSource = z.infer<typeof ApprovalSource>;

export const Verb = z.enum(['approve', 'reject', 'rework']);
export type Verb = z.infer<typeof Verb>;

export const Vote = z
  .object({
    member: Name,
    decision: z.enum([...Verb.options, 'edit']),
    reason: z.string().nullable(),
    choice: z.string().optional(),
    value: Json.optional(),
    credential: Credential,
    created_with: z
      .string()
      .optional()
      .describe('The token behind `credential`, if that is a session or the admin token'),
    at: Timestamp,
  })
  .meta({ id: 'Vote' });
export type Vote = z.infer<typeof Vote>;

export const WinningDecision = z
  .object({
    decision: z.enum([...Vote.shape.decision.options, 'policy_approve', 'expire', 'cancel']),
    actor: z.string().nullable().describe('A member, `policy`, or null when nobody decided'),
    reason: z.string().nullable(),
    decided_at: Timestamp,
    choice: z.string().optional(),
    value: Json.optional(),
    rule: z.string().optional().describe('The rule that stood in for a person'),
  })
  .meta({ id: 'WinningDecision' });
export type WinningDecision = z.infer<typeof WinningDecision>;

export const DeliveryFailure = z.object({ destination: z.string(), error: z.string(), at: Timestamp });
export type DeliveryFailure = z.infer<typeof DeliveryFailure>;

export const Approval = z
  .object({
    id: Id,
    source: ApprovalSource,
    status: ApprovalStatus,
    run_id: Label.nullable().describe('Without an `automation`, an outside caller’s own label'),
    goal_id: Id.nullable(),
    automation: Name.nullable(),
    step_id: StepId.nullable().describe('A step of its run, or a node of its goal'),
    agent: Label.nullable().describe('What an outside caller calls itself. It proves nothing'),
    item: z.int().nullable().describe('Its index in a `for_each`'),
    title: z.string(),
    summary: z.string().nullable(),
    fields: z.array(z.object({ label: z.string(), value: z.string() })),
    tool: z.string(),
    args: JsonObject.nullable().describe('Exactly what will run. Null once an outside agent’s have been erased'),
    args_hash: z.string().describe('SHA-256 of the arguments as RFC 8785 JSON'),
    reason: z.string().describe('Why it is gated'),
    risk: Risk,
    quorum: z.int(),
    approvers: z.array(Name).describe('Who may decide today'),
    exclude_requester: z.boolean(),
    decisions: z.array(Verb).describe('The decisions on offer'),
    choices: z.array(z.string()).describe('If any, approving takes one of them as `choice`'),
    votes: z.array(Vote),
    winning_decision: WinningDecision.nullable(),
    spend: SpendAgainstCaps,
    requested_by: Name,
    requested_at: Timestamp,
    expires_at: Timestamp,
    escalate_at: Timestamp.nullable(),
    escalated_to: z.array(Name).nullable().describe('Who was told once `escalate_at` had passed'),
    remind_at: Timestamp.nullable().describe('When those who have not voted are next reminded'),
    delivery_failures: z.array(DeliveryFailure).describe('Where its card could not be posted'),
    supersedes: Id.nullable().describe('The approval of which this is an edit'),
    superseded_by: Id.nullable(),
    claimed_at: Timestamp.nullable().describe('When its one call was released'),
    attempts: z.array(WriteAttempt).optional().describe('On an uncertain write: the earlier attempts of that write'),
    content_hidden: z.boolean().optional().describe('Set if it is private and the caller may not read its content'),
  })
  .meta({ id: 'Approval' });
export type Approval = z.infer<typeof Approval>;

export const Edit = z.object({
  from_approval_id: Id,
  from_args_hash: z.string(),
  to_approval_id: Id,
  to_args_hash: z.string(),
});
export type Edit = z.infer<typeof Edit>;

/** An approval as stored. Its arguments, which may be large, are kept and loaded apart. */
export type ApprovalState = Omit<Approval, 'args' | 'approvers' | 'risk' | 'quorum' | 'exclude_requester'> & {
  terms: Terms;
  /** The edit that made or ended it, for its receipt. */
  edit?: Edit;
};

const Reason = z
  .string()
  .max(LIMITS.reason_characters)
  .nullish()
  .describe('Required for rework, where it is the feedback, and for a question, where it is the answer');

export const Decision = z
  .strictObject({
    decision: Verb,
    reason: Reason,
    args: JsonObject.optional().describe('With approve: the whole arguments to run instead'),
    choice: z.string().max(100).optional(),
    value: Json.optional().describe('What goes with the choice, such as the step’s result with `mark_done`'),
  })
  .meta({ id: 'Decision' });
export type Decision = z.infer<typeof Decision>;

export const ManyDecisions = Decision.pick({ decision: true, reason: true, choice: true }).extend({
  ids: z.array(Id).min(1).max(LIMITS.decisions_at_once),
});
export type ManyDecisions = z.infer<typeof ManyDecisions>;

export const DecisionResult = z.object({
  id: Id,
  status: z.int().describe('The HTTP status that deciding it alone would have had'),
  approval: Approval.optional(),
  problem: z.looseObject({ type: z.string(), detail: z.string() }).optional(),
});
export type DecisionResult = z.infer<typeof DecisionResult>;

export const PendingQuery = PageQuery.extend({
  source: Id.optional(),
  run_id: Label.optional(),
  goal_id: Id.optional(),
  org_id: Name.optional(),
  workspace_id: Name.optional(),
  mine: z.stringbool().optional().describe('Only those that wait for my vote, or were escalated to me'),
});
export type PendingQuery = z.infer<typeof PendingQuery>;
