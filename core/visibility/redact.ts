import type { Approval } from '../approvals/schema.ts';
import type { WriteAttempt } from '../calls/schema.ts';
import type { Goal, Handoff } from '../goals/schema.ts';
import type { Grant } from '../grants/schema.ts';
import type { Run, RunStep, RunSummary } from '../runs/schema.ts';
import type { Wait } from '../waits/wait.ts';

// What a reader outside a record's scope is shown. Each function lists the fields that it keeps, so a new optional
// field is hidden until it is listed, and a new required field does not compile until it is classified.

/** Replaces text that the reader may not read. */
export const HIDDEN_TEXT = '[private]';

function pickFields<T extends object, const Key extends keyof T>(record: T, ...keys: Key[]): Pick<T, Key> {
  return Object.fromEntries(keys.filter((key) => key in record).map((key) => [key, record[key]])) as Pick<T, Key>;
}

const hideText = <Text extends string | null | undefined>(text: Text) => text && HIDDEN_TEXT;

export const redactRunSummary = (run: RunSummary): RunSummary => ({
  ...pickFields(run, 'id', 'automation', 'version', 'status', 'requested_by', 'trigger', 'goal_id', 'queued'),
  ...pickFields(run, 'started_at', 'ended_at', 'spend'),
  error: run.error && { ...pickFields(run.error, 'status', 'step'), message: HIDDEN_TEXT },
});

const redactAttempt = (attempt: WriteAttempt): WriteAttempt => ({
  ...pickFields(attempt, 'id', 'number', 'effect', 'tool', 'args_hash', 'idempotency_key', 'approval_id'),
  ...pickFields(attempt, 'started_at', 'ended_at'),
  error: hideText(attempt.error),
});

const redactStep = (step: RunStep): RunStep => ({
  ...pickFields(step, 'id', 'tool', 'status', 'attempts', 'approval_id', 'wait_id', 'started_at', 'ended_at', 'items'),
  discarded: step.discarded,
  write_attempts: step.write_attempts?.map(redactAttempt),
  error: hideText(step.error),
});

export const redactRun = (run: Run): Run => ({
  ...redactRunSummary(run),
  steps: run.steps.map(redactStep),
  input: {},
  output: null,
  content_hidden: true,
});

export const redactApproval = ({ votes, winning_decision: decision, ...approval }: Approval): Approval => ({
  ...pickFields(approval, 'id', 'source', 'status', 'run_id', 'goal_id', 'automation', 'step_id', 'agent', 'item'),
  ...pickFields(approval, 'tool', 'risk', 'quorum', 'approvers', 'exclude_requester', 'decisions', 'choices', 'spend'),
  ...pickFields(approval, 'requested_by', 'requested_at', 'expires_at', 'escalate_at', 'escalated_to', 'remind_at'),
  ...pickFields(approval, 'supersedes', 'superseded_by', 'claimed_at', 'args_hash', 'delivery_failures'),
  title: `${HIDDEN_TEXT} ${approval.tool}`,
  summary: null,
  fields: [],
  args: null,
  attempts: approval.attempts?.map(redactAttempt),
  reason: HIDDEN_TEXT,
  votes: votes.map((vote) => ({
    ...pickFields(vote, 'member', 'decision', 'choice', 'credential', 'at'),
    reason: hideText(vote.reason),
  })),
  winning_decision: decision && {
    ...pickFields(decision, 'decision', 'actor', 'decided_at', 'choice', 'rule'),
    reason: hideText(decision.reason),
  },
  content_hidden: true,
});

export const redactWait = (wait: Wait): Wait => ({
  ...pickFields(wait, 'id', 'kind', 'status', 'run_id', 'goal_id', 'automation', 'step_id', 'item', 'requested_by'),
  ...pickFields(wait, 'webhook', 'if', 'schema', 'approval_id', 'decisions', 'on_timeout', 'escalate_to', 'ended_by'),
  ...pickFields(wait, 'started_at', 'wake_at', 'timeout_at', 'escalated_at', 'remind_at', 'due_at', 'ended_at'),
  key: hideText(wait.key),
  result: null,
});

export const redactGoal = (goal: Goal): Goal => ({
  ...pickFields(goal, 'id', 'orchestration', 'version', 'status', 'node', 'hops', 'run_id', 'wait_id', 'spend'),
  ...pickFields(goal, 'created_by', 'started_at', 'ended_at', 'deadline_at'),
  objective: HIDDEN_TEXT,
  reason: hideText(goal.reason),
});

export const redactHandoff = (handoff: Handoff): Handoff => ({
  ...pickFields(handoff, 'id', 'goal_id', 'status', 'from', 'transition', 'to', 'edge', 'hop', 'approval_id'),
  ...pickFields(handoff, 'source_run_id', 'source_wait_id', 'next_run_id', 'emitted_by', 'emitted_at'),
  artifact: handoff.artifact && pickFields(handoff.artifact, 'type'),
});

/** A grant's condition and reason may quote the arguments of the approval that it was made from. */
export const redactGrant = (grant: Grant): Grant => ({
  ...pickFields(grant, 'id', 'status', 'approval_id', 'tool', 'scope', 'requested_by', 'automation', 'agent', 'run_id'),
  ...pickFields(grant, 'uses', 'max_uses', 'expires_at', 'created_by', 'credential', 'created_at'),
  ...pickFields(grant, 'revoked_by', 'revoked_at'),
  when: hideText(grant.when),
  args_hash: hideText(grant.args_hash),
  reason: hideText(grant.reason),
});
