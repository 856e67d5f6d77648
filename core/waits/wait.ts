import { z } from 'zod';
import { StepId } from '../automations/schema.ts';
import { Json, JsonObject } from '../json.ts';
import { Id, Label, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Timestamp } from '../time.ts';
import { OnTimeout, WaitKind } from './schema.ts';

export const WaitStatus = z.enum(['waiting', 'woken', 'rejected', 'timed_out', 'cancelled']);
export type WaitStatus = z.infer<typeof WaitStatus>;

export const WaitSummary = z
  .object({
    id: Id,
    kind: WaitKind.exclude(['until']),
    status: WaitStatus,
    run_id: Id.nullable().describe('Null for a goal’s own node'),
    goal_id: Id.nullable(),
    automation: Name.nullable(),
    step_id: StepId.describe('A step of its run, or a node of its goal'),
    item: z.int().nullable().describe('Its index in a `for_each`'),
    requested_by: Name,
    webhook: Name.nullable(),
    key: Label.nullable().describe('A webhook wait’s key, or a condition'),
    if: z.string().nullable().describe('Which deliveries count'),
    schema: JsonObject.nullable().describe('What a payload must match'),
    approval_id: Id.nullable(),
    decisions: z.array(z.string()).describe('An approval wait’s named decisions'),
    started_at: Timestamp,
    wake_at: Timestamp.nullable().describe('When a timer ends'),
    timeout_at: Timestamp.nullable(),
    on_timeout: OnTimeout,
    escalate_to: z.array(z.string()),
    escalated_at: Timestamp.nullable(),
    remind_at: Timestamp.nullable().describe('When people are next told that it still waits'),
    due_at: Timestamp.nullable().describe('When time alone next changes it'),
    ended_at: Timestamp.nullable(),
    ended_by: z.string().nullable().describe('A member, or null for the clock or a webhook'),
  })
  .meta({ id: 'WaitSummary' });
export type WaitSummary = z.infer<typeof WaitSummary>;

export const Wait = WaitSummary.extend({ result: JsonObject.nullable() }).meta({ id: 'Wait' });
export type Wait = z.infer<typeof Wait>;

export type WaitState = Wait & { remind_every_ms: number | null };

export const WaitQuery = PageQuery.extend({
  run_id: Id.optional(),
  goal_id: Id.optional(),
  status: WaitStatus.optional(),
  kind: WaitSummary.shape.kind.optional(),
  key: Label.optional(),
});
export type WaitQuery = z.infer<typeof WaitQuery>;

export const Resolution = z
  .strictObject({ payload: Json.optional().describe('A condition’s payload, or what stands in for a delivery’s body') })
  .meta({ id: 'Resolution' });
export type Resolution = z.infer<typeof Resolution>;
