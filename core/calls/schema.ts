import { z } from 'zod';
import { Id } from '../names.ts';
import { Timestamp } from '../time.ts';

export const AttemptEffect = z.enum(['not_applied', 'applied', 'unknown']);
export type AttemptEffect = z.infer<typeof AttemptEffect>;

export const WriteAttempt = z
  .object({
    id: z.string(),
    number: z.int().describe('Counts the attempts of one logical write, from 1'),
    effect: AttemptEffect.describe('`not_applied` needs proof. An attempt in flight is `unknown`'),
    tool: z.string(),
    args_hash: z.string(),
    idempotency_key: z.string(),
    approval_id: Id.describe('The approval that released it'),
    started_at: Timestamp,
    ended_at: Timestamp.nullable().describe('Null while it is in flight'),
    error: z.string().optional(),
  })
  .meta({ id: 'WriteAttempt' });
export type WriteAttempt = z.infer<typeof WriteAttempt>;
