import { z } from 'zod';
import { Name } from '../names.ts';
import { Risk } from '../policy/terms.ts';
import { Snowflake, TelegramId } from './accounts.ts';

export const Platform = z.enum(['slack', 'discord', 'telegram', 'relay']);
export type Platform = z.infer<typeof Platform>;

export const Profile = z.enum(['operator', 'trusted_team', 'public_demo']);
export type Profile = z.infer<typeof Profile>;

export const WebAddress = z.url({
  protocol: /^https?$/,
  error: 'Expected a URL that starts with https:// or http://.',
});
const Secret = z.string().min(1);

/** What may be done through one way in: a chat platform, or conversations over the API. */
export const Bounds = z.strictObject({
  profile: Profile.default('operator').describe('Bounds the commands and tools'),
  tools: z.array(z.string()).optional().describe('Narrows the profile’s tools, for `/run`, conversations and plans'),
  strict_kb_grounding: z.boolean().default(false).describe('Answers are only sentences from the knowledge base'),
});
export type Bounds = z.infer<typeof Bounds>;

const Audience = Bounds.extend({
  guest_tools: z
    .array(z.string())
    .default([])
    .describe('The reads that anyone’s conversation may use here, a guest’s too'),
  room_memory: z
    .enum(['none', 'tenant', 'department'])
    .default('tenant')
    .describe('The narrowest memory that an answer may draw on where others read along'),
  allowed_users: z
    .array(z.union([z.string(), z.int()]))
    .default([])
    .describe('Guests, who may talk and never decide: ids, Telegram @names, or "*"'),
});

export const SlackConfig = Audience.extend({
  bot_token: Secret.describe('The bot’s xoxb- token'),
  signing_secret: Secret.optional().describe('Slack calls this server over HTTP'),
  app_token: Secret.optional().describe('This server connects to Slack, in Socket Mode'),
  channel: z
    .string()
    .regex(/^[#\w-]+$/, { error: 'Expected a channel id, such as C0123.' })
    .optional()
    .describe('The default channel. Without it, cards go to the approvers’ direct messages'),
  team_id: z.string().optional().describe('Any other team is refused. Default: the bot token’s own'),
  api_url: WebAddress.default('https://slack.com/api/').describe('Where its API is'),
});
export type SlackConfig = z.infer<typeof SlackConfig>;

export const DiscordConfig = Audience.extend({
  bot_token: Secret.describe('The bot’s token'),
  application_id: Snowflake.describe('The application’s id, in quotes'),
  guild_id: Snowflake.describe('Interactions from any other guild are refused'),
  public_key: z
    .string()
    .regex(/^[\da-f]{64}$/i, { error: 'Expected 64 hexadecimal digits.' })
    .optional()
    .describe('Discord calls this server over HTTP. Without it, this server connects to the gateway'),
  channel: Snowflake.optional().describe('The default channel’s id, in quotes'),
  message_content: z
    .boolean()
    .default(false)
    .describe('The bot has the Message Content intent, so it hears answers that do not mention it'),
  api_url: WebAddress.default('https://discord.com/api').describe('Where its API is'),
});
export type DiscordConfig = z.infer<typeof DiscordConfig>;

export const TelegramConfig = Audience.extend({
  bot_token: Secret.describe('The token from BotFather'),
  secret_token: z
    .string()
    .regex(/^[\w-]{1,256}$/, { error: 'Expected up to 256 letters, digits, "_" and "-".' })
    .optional()
    .describe('Telegram calls this server’s webhook. Without it, this server polls'),
  channel: TelegramId.optional().describe('The default chat’s id'),
  topics: z.boolean().default(false).describe('The groups are forums: give each run a topic'),
  api_url: WebAddress.default('https://api.telegram.org').describe('Where its API is'),
});
export type TelegramConfig = z.infer<typeof TelegramConfig>;

export const RelayConfig = z.strictObject({
  url: WebAddress.describe('Where approvals are sent'),
  secret: Secret.describe('Signs messages in both directions'),
  trusted: z
    .boolean()
    .default(false)
    .describe('Count all of its votes, at any risk. Whoever holds the secret can then approve anything'),
});
export type RelayConfig = z.infer<typeof RelayConfig>;

export const Recipients = z
  .array(z.string())
  .min(1)
  .describe('A platform (its default channel), `platform:channel`, or members and `group:` names (direct messages)');

const Route = z.strictObject({
  automation: Name.optional().describe('Only this automation’s cards'),
  tool: z.string().optional().describe('A tool’s name, in which `*` stands for any text'),
  risk: Risk.optional().describe('Only cards of this risk'),
  to: Recipients.describe('Recipients, among which `approvers` stands for whoever may decide'),
});

export const Channels = z.strictObject({
  slack: SlackConfig.optional().describe('Needs `app_token` or `signing_secret`'),
  discord: DiscordConfig.optional().describe('A Discord bot'),
  telegram: TelegramConfig.optional().describe('A Telegram bot'),
  relay: RelayConfig.optional().describe('Your own service, which speaks hitl/v0'),
  routes: z.array(Route).default([]).describe('The first match decides where a card goes. Default: every platform'),
});
export type Channels = z.infer<typeof Channels>;
