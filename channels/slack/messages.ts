import type { ChatMessage } from '../../services/conversations/hear.ts';

/** A mention comes as both `app_mention` and `message`, with one `ts`. */
export interface MessageCallback {
  team_id?: string;
  is_ext_shared_channel?: boolean;
  authorizations?: { user_id: string; is_bot: boolean }[];
  event: Partial<Record<'subtype' | 'user' | 'bot_id' | 'text' | 'thread_ts' | 'parent_user_id', string>> &
    Partial<Record<'channel_type' | 'team' | 'user_team', string>> & { type: string; channel: string; ts: string };
}

interface Heard {
  user_id: string;
  teams: (string | undefined)[];
  address: string;
  thread?: string;
  message: ChatMessage;
}

export const isMessageCallback = (body: {
  type?: unknown;
  event?: { type?: unknown };
}): body is MessageCallback & object =>
  body.type === 'event_callback' && (body.event?.type === 'message' || body.event?.type === 'app_mention');

/** Edits, deletions, joins and the like have other subtypes. */
const WRITTEN = [undefined, 'thread_broadcast', 'file_share'];

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

/** Slack wraps each address that a person types. */
const asTyped = (text: string): string =>
  text
    .replace(/<(https?:[^|>]*)(?:\|[^>]*)?>|<mailto:([^|>]*)(?:\|[^>]*)?>/g, '$1$2')
    .replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);

/** Undefined for anything that a person did not just write. */
export function readMessage({ event, team_id }: MessageCallback, bot: string): Heard | undefined {
  const { user, channel, ts, thread_ts, text = '' } = event;
  if (!user || user === bot || user === 'USLACKBOT' || event.bot_id || !WRITTEN.includes(event.subtype))
    return undefined;
  const is_direct = event.channel_type === 'im' || channel.startsWith('D');
  // In a channel, each message to the bot opens a thread. In a direct chat, people simply write on.
  const thread = thread_ts ?? (is_direct ? undefined : ts);
  const rest = text.replace(new RegExp(`<@${bot}(?:\\|[^>]*)?>[,:]?`, 'g'), '');
  const message = {
    text: asTyped(rest),
    message_id: ts,
    under: thread === undefined ? undefined : { chat: channel, message: thread },
    is_addressed: is_direct || event.type === 'app_mention' || rest !== text,
    may_follow_up: !/<[@!]/.test(rest),
    is_in_room: thread_ts === undefined || event.parent_user_id === bot,
  };
  const address = is_direct ? `@${user}` : channel;
  return { user_id: user, teams: [team_id, event.user_team ?? event.team], address, thread, message };
}
