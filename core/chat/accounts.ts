import { z } from 'zod';

export const Snowflake = z
  .string({ error: 'Expected a Discord id, in quotes.' })
  .regex(/^\d+$/, { error: 'A Discord id is all digits.' });
export const TelegramId = z.union(
  [z.int(), z.string().regex(/^-?\d+$/, { error: 'Use the numeric id: names can change hands.' })],
  {
    error: 'Expected a numeric Telegram id.',
  },
);

/** A member's account on each platform. */
export const Accounts = z.object({
  slack: z
    .string()
    .regex(/^\w+$/, { error: 'Expected a Slack member id, such as U012AB3CD.' })
    .optional()
    .describe('Their Slack member id'),
  discord: Snowflake.optional().describe('Their Discord user id, in quotes'),
  telegram: TelegramId.optional().describe('Their numeric Telegram id'),
  relay: z.string().min(1).optional().describe('The identity that the relay reports, matched exactly'),
});
