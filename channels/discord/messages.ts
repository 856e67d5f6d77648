import { MessageType } from 'discord.js';
import type { GatewayMessageCreateDispatchData } from 'discord.js';
import type { DiscordConfig } from '../../core/chat/schema.ts';
import type { ChatMessage } from '../../services/conversations/hear.ts';
import type { Speaker } from '../conversation/speaker.ts';

/** Undefined for anything that a person did not write, or whose text Discord withholds. A thread is a room of its own. */
export function readMessage(
  {
    id,
    type,
    author,
    webhook_id,
    content,
    channel_id,
    guild_id,
    mentions,
    referenced_message,
  }: GatewayMessageCreateDispatchData,
  config: DiscordConfig,
  bot: string,
): { speaker: Speaker; message: ChatMessage } | undefined {
  if (author.bot || author.id === bot || webhook_id || !content) return undefined;
  if (type !== MessageType.Default && type !== MessageType.Reply) return undefined;
  const is_direct = guild_id === undefined;
  return {
    speaker: {
      platform: 'discord',
      user_id: author.id,
      delivery_id: id,
      address: is_direct ? `@${author.id}` : channel_id,
      is_foreign: !is_direct && guild_id !== config.guild_id,
    },
    message: {
      text: content.replace(new RegExp(`<@!?${bot}>[,:]?`, 'g'), ''),
      message_id: id,
      under: { chat: channel_id, message: id },
      is_addressed: is_direct || mentions.some((user) => user.id === bot) || referenced_message?.author.id === bot,
    },
  };
}
