import { z } from 'zod';
import { MessageText, Origin, Surface } from '../conversations/schema.ts';
import { Profile } from '../chat/schema.ts';
import { Id, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Timestamp } from '../time.ts';

export const DraftSchedule = z.object({
  cron: z.string().optional(),
  every: z.string().optional(),
  words: z.string().describe('What was understood, in plain words'),
});
export type DraftSchedule = z.infer<typeof DraftSchedule>;

export const Draft = z
  .object({
    id: Id,
    status: z.enum(['collecting', 'preview_ready', 'applied', 'cancelled', 'expired']),
    requested_by: Name,
    origin: Origin.describe('Where it was asked for, and where its automation reports'),
    conversation_id: Id.nullable(),
    goal: z.string().nullable(),
    schedule: DraftSchedule.nullable(),
    timezone: z.string().nullable().describe('Null stands for UTC, when the member has none and has named none'),
    profile: Profile,
    tools: z.array(z.string()).describe('All that its automation may call'),
    question: z.string().nullable().describe('The one thing that it asks now'),
    message: z.string().describe('What to show the person: the question, the preview or the outcome'),
    next: z.array(z.object({ at: Timestamp, local: z.string() })).describe('The next firings'),
    automation: Name.nullable().describe('Once it is applied'),
    created_at: Timestamp,
    updated_at: Timestamp,
    expires_at: Timestamp,
  })
  .meta({ id: 'Draft' });
export type Draft = z.infer<typeof Draft>;

export interface DraftState extends Omit<Draft, 'message' | 'next'> {
  /** The part of a schedule that has been understood, while the rest is asked about. */
  partial?: string;
  /** Why the last answer changed nothing. */
  remark?: string;
}

export const isOpen = ({ status }: Pick<Draft, 'status'>): boolean =>
  status === 'collecting' || status === 'preview_ready';

export const DraftText = z.strictObject({ text: MessageText });

export const DraftQuery = PageQuery.extend({ platform: Surface.optional(), requested_by: Name.optional() });
export type DraftQuery = z.infer<typeof DraftQuery>;
