import { z } from 'zod';
import { Cap, OnLimit, Spend } from '../budgets/schema.ts';
import { JsonObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { Id, Label, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { RunSummary } from '../runs/schema.ts';
import { Timestamp } from '../time.ts';
import { Artifact } from './artifacts.ts';

export const GOAL_ENDINGS = ['completed', 'failed', 'cancelled', 'expired'] as const;
export type GoalEnding = (typeof GOAL_ENDINGS)[number];

export const GoalStatus = z.enum(['active', 'waiting', 'awaiting_transition', 'paused', ...GOAL_ENDINGS]);
export type GoalStatus = z.infer<typeof GoalStatus>;

export const Goal = z
  .object({
    id: Id,
    orchestration: Name,
    version: z.int(),
    objective: z.string(),
    status: GoalStatus,
    reason: z.string().nullable().describe('Why it stands still, or why it ended'),
    node: z.string(),
    hops: z.int().describe('The root is hop 0, and a terminal takes none'),
    run_id: Id.nullable().describe('The run of its latest node, if that has one'),
    wait_id: Id.nullable().describe('The wait of its latest node, if that is one'),
    spend: Spend,
    created_by: Name.describe('Who started it. Its runs run as this member'),
    started_at: Timestamp,
    ended_at: Timestamp.nullable(),
    deadline_at: Timestamp.nullable(),
  })
  .meta({ id: 'Goal' });
export type Goal = z.infer<typeof Goal>;

export const StartGoal = z.strictObject({
  orchestration: Name,
  objective: z.string().min(1).max(LIMITS.objective_characters),
  input: JsonObject.default({}).describe('Each run gets the inputs that its automation declares'),
  version: z.int32().min(1).optional().describe('Default: the latest published'),
});
export type StartGoal = z.infer<typeof StartGoal>;

export const GoalQuery = PageQuery.extend({ orchestration: Name.optional(), status: GoalStatus.optional() });
export type GoalQuery = z.infer<typeof GoalQuery>;

export const Handoff = z
  .object({
    id: Id,
    goal_id: Id,
    status: z.enum(['pending_approval', 'approved', 'consumed', 'rejected', 'expired', 'cancelled']),
    from: z.string(),
    transition: z.string(),
    to: z.string(),
    edge: z.int().describe('Its position in the orchestration’s `edges`'),
    hop: z.int().describe('The hop that it leaves'),
    source_run_id: Id.nullable(),
    source_wait_id: Id.nullable(),
    next_run_id: Id.nullable(),
    approval_id: Id.nullable(),
    artifact: Artifact.nullable(),
    emitted_by: Name.nullable().describe('Null when the goal went on by itself'),
    emitted_at: Timestamp,
  })
  .meta({ id: 'Handoff' });
export type Handoff = z.infer<typeof Handoff>;

export const Emission = z.strictObject({
  transition: Label.optional().describe('Default: the only edge that fits'),
  artifact: Artifact.optional().describe('Default: what the node gave'),
  source_run_id: Id.optional().describe('Refuse unless the goal still stands after this run'),
});
export type Emission = z.infer<typeof Emission>;

export const GoalArtifact = Artifact.extend({ handoff_id: Id, node: z.string(), hop: z.int(), at: Timestamp }).meta({
  id: 'GoalArtifact',
});
export type GoalArtifact = z.infer<typeof GoalArtifact>;

export const GoalRun = RunSummary.extend({
  node: z.string(),
  hop: z.int(),
  handoff_id: Id.nullable().describe('The handoff that led to it'),
}).meta({ id: 'GoalRun' });
export type GoalRun = z.infer<typeof GoalRun>;

export const GoalBudgets = z
  .object({
    ...Spend.shape,
    ...Cap.shape,
    hops: z.int(),
    max_hops: z.int(),
    deadline_at: Timestamp.nullable(),
    on_limit: OnLimit,
  })
  .meta({ id: 'GoalBudgets' });
export type GoalBudgets = z.infer<typeof GoalBudgets>;

export const GoalAction = z.enum(['pause', 'resume', 'cancel', 'retry', 'rerun']);
export type GoalAction = z.infer<typeof GoalAction>;

export const Recovery = z
  .object({
    status: GoalStatus,
    reason: Goal.shape.reason,
    actions: z.array(
      z.object({
        action: z.enum([...GoalAction.options, 'decide', 'resolve', 'transition']),
        description: z.string(),
        allowed: z.boolean().describe('Whether the caller may'),
        approval_id: Id.optional(),
        wait_id: Id.optional(),
        transition: z.string().optional(),
      }),
    ),
  })
  .meta({ id: 'Recovery' });
export type Recovery = z.infer<typeof Recovery>;
