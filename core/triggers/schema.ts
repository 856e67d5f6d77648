import { z } from 'zod';
import { JsonObject } from '../json.ts';
import { Id, Label, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Duration, milliseconds, Timestamp } from '../time.ts';
import { Moment } from '../waits/schema.ts';

export const Webhook = z.strictObject({
  scheme: z.enum(['bearer', 'github', 'stripe', 'standard-webhooks']).describe('How a delivery is authenticated'),
  secret: z.string().min(1, { error: 'With no secret, anyone could deliver.' }).describe('Shared with the sender'),
  key: z.string().optional().describe('An expression that says which wait a delivery is for'),
  id: z.string().optional().describe('An expression that gives the sender’s event id. Default: the scheme’s own'),
  keep_for: Duration.optional().describe('How long a delivery that comes before its wait is kept. Default: 7d'),
});
export type Webhook = z.infer<typeof Webhook>;

export const Schedule = z.strictObject({
  cron: z
    .string()
    .max(200)
    .optional()
    .describe('Five fields, six with seconds first, or a name such as @daily. L and # work too'),
  timezone: z.string().max(100).optional().describe('With `cron`: an IANA name. Default: UTC'),
  every: Duration.refine((text) => milliseconds(text) % 1000 === 0, { error: 'Use whole seconds.' })
    .optional()
    .describe('An interval in whole seconds, counted from 1970 in UTC: 15m fires on the quarter hours'),
});
export type Schedule = z.infer<typeof Schedule>;

export const Trigger = z
  .strictObject({
    id: Name.optional().describe('Its name, for pausing it. Default: cron, every or the webhook’s name'),
    ...Schedule.shape,
    overlap: z
      .enum(['skip', 'allow'])
      .optional()
      .describe('When its last run has not ended. Default: skip, unless the automation has `concurrency`'),
    catch_up: Duration.refine((text) => milliseconds(text) >= 10_000, { error: 'Allow at least 10 seconds.' })
      .optional()
      .describe('How late a firing may still start, after an outage. Default: 1h'),
    webhook: Name.optional().describe('One of `webhooks` in tollgate.yaml'),
    if: z.string().optional().describe('With `webhook`: which deliveries start a run'),
    input: JsonObject.optional().describe('The run’s input. It may hold expressions'),
  })
  .meta({ id: 'Trigger' });
export type Trigger = z.infer<typeof Trigger>;

export const Concurrency = z.strictObject({
  key: z.string().optional().describe('It sees `input`. Runs with one key never overlap. Default: the same for all'),
  on_conflict: z.enum(['skip', 'queue', 'replace']).optional().describe('What a second run does. Default: skip'),
});
export type Concurrency = z.infer<typeof Concurrency>;

export const Firing = z
  .object({ at: Timestamp, local: z.string().describe('The same moment on the time zone’s clocks') })
  .meta({ id: 'Firing' });
export type Firing = z.infer<typeof Firing>;

export const SkipReason = z.enum(['overlap', 'concurrency', 'missed', 'paused', 'owner', 'error']);
export type SkipReason = z.infer<typeof SkipReason>;

export const TriggerOutcome = z
  .object({
    at: Timestamp,
    run_id: Id.nullable().describe('The run that it started, or that stood in its way'),
    skipped: SkipReason.nullable(),
    detail: z.string().nullable(),
  })
  .meta({ id: 'TriggerOutcome' });
export type TriggerOutcome = z.infer<typeof TriggerOutcome>;

export const SavedTrigger = z
  .object({
    automation: Name,
    id: Label,
    version: z.int(),
    owner: Name.describe('Who saved that version. Its runs are requested by them'),
    definition: Trigger,
    paused_by: Name.nullable(),
    last: TriggerOutcome.nullable(),
    next: z.array(Firing),
  })
  .meta({ id: 'SavedTrigger' });
export type SavedTrigger = z.infer<typeof SavedTrigger>;

export type TriggerState = Omit<SavedTrigger, 'next'> & {
  /** A schedule's first firing that has not been dealt with. Null while it is paused. */
  due_at: number | null;
  last_run_id: string | null;
};

export type TriggerRef = Pick<SavedTrigger, 'automation' | 'id'>;
export type ScheduleRef = TriggerRef & { tenant_id: string };

export const TriggerQuery = PageQuery.extend({
  automation: Name.optional(),
  cursor: z
    .string()
    .regex(/^[^\p{Cc}/]+\/[^\p{Cc}]+$/u, { error: 'Use a cursor from an earlier answer.' })
    .optional(),
});
export type TriggerQuery = z.infer<typeof TriggerQuery>;

export const PreviewQuery = Schedule.extend({
  after: Moment.optional().describe('Default: now'),
  count: z.coerce.number<number>().int().min(1).max(100).default(5),
});
export type PreviewQuery = z.infer<typeof PreviewQuery>;

export const Preview = z.object({ next: z.array(Firing) }).meta({ id: 'Preview' });
export type Preview = z.infer<typeof Preview>;

/** What a webhook's sender is told. */
export interface Reception {
  duplicate: boolean;
  runs: string[];
  waits: string[];
  kept: boolean;
  skipped: { automation: string; trigger: string; reason: SkipReason }[];
}
