import { z } from 'zod';
import { Duration, milliseconds } from '../time.ts';

const FOREVER = 'forever';

const Age = z.string().refine((text) => text === FOREVER || Duration.safeParse(text).success, {
  error: 'Expected forever, or a duration with a unit, up to ten years, such as 30d or 6 months.',
});

export const RetentionSettings = z.strictObject({
  events: Age.default('30d').describe('How long events are kept. Those of open work, and each replay tail, stay'),
  snapshots: z.int().min(1).default(3).describe('How many of a goal’s latest snapshots stay, whatever their age'),
  finished: Age.default(FOREVER).describe('How long runs, goals and approvals are kept after their last event'),
  notes: Age.default(FOREVER).describe('How long memory keeps a note. Documents stay'),
  idempotency_keys: Age.default('30d').describe('How long a repeat gets its first answer. Keys of open work stay'),
  sweep_every: Duration.default('6h').describe('How often each worker removes what is no longer kept'),
});
export type RetentionSettings = z.infer<typeof RetentionSettings>;

/** What is older than this moment may go. Undefined if nothing may. */
export const cutoffFor = (age: string, now: number): number | undefined =>
  age === FOREVER ? undefined : now - milliseconds(age);
