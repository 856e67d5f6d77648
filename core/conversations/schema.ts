import { z } from 'zod';
import type { HandOver } from '../agents/errands.ts';
import type { Destination, Link, Placement } from '../chat/posts.ts';
import { Platform, Profile } from '../chat/schema.ts';
import { Credential, Role } from '../members/roles.ts';
import { Id, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Timestamp } from '../time.ts';

export const CONVERSATION_LIMITS = {
  message_characters: 8000,
  /** Messages of one conversation that have no answer yet. */
  open_turns: 20,
  /** Of earlier turns that the model is shown. */
  history_turns: 20,
  history_characters: 40_000,
  recalled_memories: 8,
  /** Of one note. */
  summarised_turns: 50,
  summary_tries: 3,
  wait_seconds: 60,
} as const;

export const Surface = z.enum(['slack', 'discord', 'telegram', 'api']);
export type Surface = z.infer<typeof Surface>;

/** Where something was asked for. */
export const Origin = z
  .object({
    platform: Surface,
    channel: z.string().nullable().describe('A room’s id, or `@` and an account for direct messages'),
    thread: z.string().nullable(),
  })
  .meta({ id: 'Origin' });
export type Origin = z.infer<typeof Origin>;

export const OVER_THE_API: Origin = { platform: 'api', channel: null, thread: null };

export const destinationOf = ({ platform, channel }: Origin): Destination | undefined =>
  platform === 'api' || channel === null ? undefined : `${platform}:${channel}`;

export const MessageText = z
  .string()
  .trim()
  .min(1, { error: 'The message is empty.' })
  .max(CONVERSATION_LIMITS.message_characters, {
    error: `A message has at most ${CONVERSATION_LIMITS.message_characters} characters.`,
  });

export const Conversation = z
  .object({
    id: Id,
    origin: Origin,
    requested_by: Name.describe('A member, or `guest@PLATFORM.ID`'),
    is_guest: z.boolean(),
    context: z.string().nullable().describe('The source of tools that `/mcp` selected'),
    turns: z.int(),
    consolidated: z.int().describe('How many of its turns have been dealt with for memory'),
    started_at: Timestamp,
    active_at: Timestamp,
  })
  .meta({ id: 'Conversation' });
export type Conversation = z.infer<typeof Conversation>;

export interface ConversationState extends Conversation {
  /** The draft or plan that it last opened. */
  subject_id: string | null;
  /** Where news that answers no message goes. */
  under?: Placement;
  /** The turns up to this one are being summarised. */
  consolidating?: { run_id: string; through: number };
  failed_summaries: number;
}

export const Turn = z
  .object({
    conversation_id: Id,
    number: z.int().describe('Counts from 1'),
    status: z.enum(['queued', 'working', 'waiting', 'answered', 'failed']).describe('`waiting` is for an approval'),
    handled_as: z.enum(['answer', 'grounded_answer', 'draft', 'plan', 'command']).nullable(),
    text: z.string(),
    reply: z.string().nullable(),
    link: z.object({ label: z.string(), url: z.string() }).nullable(),
    run_id: Id.nullable(),
    draft_id: Id.nullable(),
    plan_id: Id.nullable(),
    approval_ids: z.array(Id),
    received_at: Timestamp,
    answered_at: Timestamp.nullable(),
  })
  .meta({ id: 'Turn' });
export type Turn = z.infer<typeof Turn>;

export interface Answer {
  reply: string;
  link?: Link;
}

const Names = z.array(z.string());

/** What governed one request. It holds names, ids and hashes, never what was said. */
export const Governance = z
  .object({
    conversation_id: Id,
    turn: z.int(),
    run_id: Id.nullable(),
    handled_as: Turn.shape.handled_as,
    status: Turn.shape.status,
    request: Origin.extend({
      message_id: z.string().nullable(),
      text_hash: z.string(),
      received_at: Timestamp,
    }),
    principal: z.object({
      member: Name,
      role: Role.nullable().describe('Null for a guest'),
      departments: Names,
      credential: Credential,
    }),
    tenant: z.string(),
    profile: Profile,
    memory: z.object({
      scopes_queried: Names.describe('`tenant`, `department:NAME` and `member:NAME`'),
      returned: z.array(Id),
      hidden_by_scope: z.int().describe('How many notes lie outside those scopes'),
    }),
    tools: z.object({
      offered: Names,
      hidden_by_scope: Names,
      used: Names,
      blocked_by_approval: Names.describe('Proposed, and stopped at an approval that has not released them'),
    }),
    policy_decisions: z.array(
      z.object({
        tool: z.string(),
        decision: z.enum(['allowed', 'released_by_rule', 'approval_required', 'refused']),
        args_hash: z.string(),
      }),
    ),
    approvals: z.array(z.object({ id: Id, tool: z.string(), status: z.string() })),
    sources: Names.describe('The titles of the documents that were quoted'),
    redacted: z.boolean().describe('A secret of the config was taken out of the reply'),
    reply_hash: z.string().nullable(),
  })
  .meta({ id: 'Governance' });
export type Governance = z.infer<typeof Governance>;

export const GovernanceReceipt = Governance.extend({
  hash: z.string().describe('Of the fields above. It is the `args_hash` of a receipt in the signed chain'),
  text: z.string().nullable().describe('The request. Null except to its sender and to admins'),
  reply: z.string().nullable().describe('What the sender was shown. Null except to them and to admins'),
}).meta({ id: 'GovernanceReceipt' });
export type GovernanceReceipt = z.infer<typeof GovernanceReceipt>;

export const NO_MEMORY: Governance['memory'] = { scopes_queried: [], returned: [], hidden_by_scope: 0 };

/** What a model was given for a turn. */
export interface Offer {
  memory: Governance['memory'];
  offered: string[];
  hidden: string[];
  /** By Tollgate itself, to look in the knowledge bases. */
  used: string[];
  sources: string[];
}

export interface TurnState extends Turn {
  credential: Credential;
  message_id: string | null;
  under?: Placement;
  hand_over?: HandOver;
  has_told_planner?: boolean;
  offer?: Offer;
  governance?: Governance;
}

export const isAnswered = ({ status }: Turn): boolean => status === 'answered' || status === 'failed';

const Wait = z.coerce.number<number>().min(0).max(CONVERSATION_LIMITS.wait_seconds);

export const Message = z.strictObject({
  text: MessageText,
  wait: Wait.default(25).describe('Seconds to hold the request for an answer, or for an approval to open'),
});
export type Message = z.infer<typeof Message>;

export const TurnQuery = z.strictObject({
  wait: Wait.default(0).describe('Seconds to hold the request for an answer'),
});

export const ConversationQuery = PageQuery.extend({ platform: Surface.optional() });
export type ConversationQuery = z.infer<typeof ConversationQuery>;

export const ChannelStatus = z
  .object({
    platform: Platform,
    status: z.enum(['ok', 'failing']).describe('Whether the platform answered, within the last half minute'),
    detail: z.string(),
    default_channel: z.string().nullable(),
    profile: Profile.nullable().describe('Null for the relay, which carries only approvals'),
    tools: Names.nullable().describe('The patterns that narrow the profile, if any do'),
    guest_tools: Names,
    grounding: z.enum(['off', 'strict']),
    members: z.int().describe('How many have an account there'),
    allows_guests: z.boolean(),
    converses: z.boolean().describe('False until an admin sets up a model'),
    backlog: z.int().describe('Destinations with posts still to deliver'),
  })
  .meta({ id: 'ChannelStatus' });
export type ChannelStatus = z.infer<typeof ChannelStatus>;
