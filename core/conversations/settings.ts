import { z } from 'zod';
import { DEFAULT_MODEL, DEFAULT_TURNS } from '../agents/schema.ts';
import { Bounds } from '../chat/schema.ts';
import { LIMITS } from '../limits.ts';
import { Name } from '../names.ts';
import { ApprovalRules } from '../policy/terms.ts';
import { Duration } from '../time.ts';

const PerHour = z.int().min(0).max(100_000);

export const ConversationSettings = z.strictObject({
  model: Name.default(DEFAULT_MODEL).describe('One of `models`, for answers, summaries and drafted automations'),
  instructions: z.string().max(20_000).optional().describe('Added to what the model is told in every conversation'),
  max_turns: z.int().min(1).max(LIMITS.agent_turns).default(DEFAULT_TURNS).describe('Model calls for one message'),
  idle_after: Duration.default('30m').describe('When a quiet conversation is consolidated into memory'),
  answer_within: Duration.default('10m').describe('How long a draft lives, and the planner listens, after a question'),
  messages_per_hour: z
    .strictObject({
      member: PerHour.default(200).describe('From each member'),
      guest: PerHour.default(10).describe('From each guest'),
      all_guests: PerHour.default(100).describe('From all guests together'),
    })
    .prefault({})
    .describe('Past these, a message is refused'),
  api: Bounds.prefault({}).describe(
    'Bounds conversations, drafts and plans over the API, as a channel’s keys do in chat',
  ),
  planner: z
    .strictObject({
      model: Name.optional().describe('One of `models`. Default: that of conversations'),
      docs_mcp: z.string().optional().describe('One of `mcp`, whose reads the planner may consult'),
      approval: ApprovalRules.optional().describe('Who may let a plan use a tool that is blocked'),
    })
    .prefault({})
    .describe('Drafts automations from a description'),
});
export type ConversationSettings = z.infer<typeof ConversationSettings>;
