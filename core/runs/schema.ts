import { z } from 'zod';
import { StepId } from '../automations/schema.ts';
import { Spend } from '../budgets/schema.ts';
import { WriteAttempt } from '../calls/schema.ts';
import { Json, JsonObject } from '../json.ts';
import { Id, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Timestamp } from '../time.ts';

const Setback = z.enum(['failed', 'rejected', 'expired']);
export type Setback = z.infer<typeof Setback>;

export const RunStatus = z.enum(['running', 'waiting', 'paused', 'succeeded', ...Setback.options, 'cancelled']);
export type RunStatus = z.infer<typeof RunStatus>;

export const LIVE_STEP_STATUSES = ['pending', 'running', 'waiting', 'retrying'] as const;
export const StepStatus = z.enum([...LIVE_STEP_STATUSES, 'succeeded', 'skipped', ...Setback.options, 'cancelled']);
export type StepStatus = z.infer<typeof StepStatus>;

export const RunError = z.object({ status: Setback, step: StepId.nullable(), message: z.string() });
export type RunError = z.infer<typeof RunError>;

export const RunSummary = z
  .object({
    id: Id,
    automation: Name,
    version: z.int(),
    status: RunStatus,
    requested_by: Name,
    trigger: z.string().nullable().describe('The trigger that started it, if one did'),
    goal_id: Id.nullable(),
    queued: z.boolean().describe('It waits for an earlier run with the same concurrency key'),
    started_at: Timestamp,
    ended_at: Timestamp.nullable(),
    error: RunError.nullable().describe('What stopped the run'),
    spend: Spend,
  })
  .meta({ id: 'RunSummary' });
export type RunSummary = z.infer<typeof RunSummary>;

const Progress = z.object({
  status: StepStatus,
  attempts: z.int(),
  error: z.string().optional(),
  approval_id: Id.optional(),
  wait_id: Id.optional(),
  started_at: Timestamp.optional(),
  ended_at: Timestamp.optional(),
  args: Json.optional(),
  result: Json.optional(),
  write_attempts: z.array(WriteAttempt).optional().describe('Every attempt of its write, across retries and versions'),
});

export const RunStep = Progress.extend({
  id: StepId,
  tool: z.string().describe('A tool’s name, `agent` or `wait`'),
  items: z.object({ total: z.int(), ended: z.int() }).optional().describe('How far `for_each` has come'),
  result_omitted: z
    .boolean()
    .optional()
    .describe('The run’s results are too large for one response. Ask for this one with `result_of`'),
  discarded: z.boolean().optional().describe('It made a write before the last retry, and is no longer part of the run'),
}).meta({ id: 'RunStep' });
export type RunStep = z.infer<typeof RunStep>;

export const RunItem = Progress.extend({ index: z.int() }).meta({ id: 'RunItem' });
export type RunItem = z.infer<typeof RunItem>;

export const Run = RunSummary.extend({
  input: JsonObject,
  steps: z.array(RunStep),
  output: Json,
  content_hidden: z.boolean().optional().describe('Set if the run is private and the caller may not read its content'),
}).meta({ id: 'Run' });
export type Run = z.infer<typeof Run>;

export const StartRun = z.strictObject({
  input: JsonObject.default({}),
  version: z.int32().min(1).optional().describe('Default: the latest'),
});
export type StartRun = z.infer<typeof StartRun>;

export const RunQuery = PageQuery.extend({
  automation: Name.optional(),
  status: RunStatus.optional(),
  goal_id: Id.optional(),
});
export type RunQuery = z.infer<typeof RunQuery>;
