import { z } from 'zod';
import { JsonObject } from '../json.ts';
import { Id, Label } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Timestamp, timestamp } from '../time.ts';

export const Event = z
  .object({
    seq: z.int().describe('Counts from 1 with no gaps, and is the cursor'),
    type: z.string(),
    at: Timestamp,
    actor: z.string().nullable().describe('A member, `policy`, or null when the run or the clock did it'),
    run_id: Label.optional(),
    goal_id: Id.optional(),
    approval_id: Id.optional(),
    data: JsonObject.describe('Ids and hashes, never arguments or results'),
  })
  .meta({ id: 'Event' });
export type Event = z.infer<typeof Event>;

// Timestamps are compared as text, which holds only while the year has four digits.
const LAST_MOMENT = Date.parse('9999-12-31T23:59:59.999Z');

const Moment = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: 'Expected a time such as 2027-01-31T09:00:00Z, or a date.',
  })
  .transform((text) => timestamp(Math.min(Date.parse(text), LAST_MOMENT)));

export const EventFilter = z.strictObject({
  type: z
    .string()
    .regex(/^([a-z_]+\.){1,2}([a-z_]+|\*)(,([a-z_]+\.){1,2}([a-z_]+|\*)){0,30}$/, {
      error: 'Expected types such as approval.requested or run.*.',
    })
    .optional()
    .describe('Types joined by commas. `run.*` stands for a family'),
  run_id: Label.optional(),
  goal_id: Id.optional(),
  since: Moment.optional().describe('At or after this time'),
  until: Moment.optional().describe('Before this time'),
});
export type EventFilter = z.infer<typeof EventFilter>;

export const EventQuery = EventFilter.extend(PageQuery.shape);
export type EventQuery = z.infer<typeof EventQuery>;

export const StreamQuery = EventFilter.extend({ cursor: PageQuery.shape.cursor });
export type StreamQuery = z.infer<typeof StreamQuery>;

export function eventMatcher({ type, run_id, goal_id, since, until }: EventFilter): (event: Event) => boolean {
  const types = type?.split(',');
  return (event) =>
    (goal_id === undefined || event.goal_id === goal_id) &&
    (!types ||
      types.some((one) => (one.endsWith('*') ? event.type.startsWith(one.slice(0, -1)) : one === event.type))) &&
    (run_id === undefined || event.run_id === run_id) &&
    (since === undefined || event.at >= since) &&
    (until === undefined || event.at < until);
}
