import { DiscordAPIError, RateLimitError, RESTJSONErrorCodes as Codes, Routes } from 'discord.js';
import type { REST } from 'discord.js';
import type { Placement } from '../../core/chat/posts.ts';
import { DeliveryFailure } from '../channel.ts';
import type { Outgoing, Outlet } from '../channel.ts';
import { discordMessage } from './render.ts';

const GONE: unknown[] = [Codes.UnknownMessage, Codes.InvalidActionOnArchivedThread];

function explain(error: unknown): never {
  if (error instanceof RateLimitError)
    throw new DeliveryFailure('later', 'Discord asks us to slow down.', Math.max(error.retryAfter, 1));
  if (!(error instanceof DiscordAPIError)) throw error;
  throw new DeliveryFailure(
    GONE.includes(error.code) ? 'gone' : 'never',
    `Discord answered ${error.status}: ${error.message}.`,
  );
}

export function discordOutlet(rest: REST): Outlet {
  const directChannels = new Map<string, string>();

  async function channelAt(address: string): Promise<string> {
    if (!address.startsWith('@')) return address;
    const id =
      directChannels.get(address) ??
      ((await rest.post(Routes.userChannels(), { body: { recipient_id: address.slice(1) } })) as { id: string }).id;
    directChannels.set(address, id);
    return id;
  }

  /** A thread has the id of the message that it starts from. Undefined where there can be none. */
  async function threadOf({ chat, message }: Placement, name: string): Promise<string | undefined> {
    try {
      await rest.post(Routes.threads(chat, message), { body: { name } });
      return message;
    } catch (error) {
      if (!(error instanceof DiscordAPIError)) throw error;
      return error.code === Codes.ThreadAlreadyCreatedForMessage ? message : undefined;
    }
  }

  async function send({ post, address, card, approval, root }: Outgoing): Promise<Placement> {
    // Idle threads archive, and their messages cannot be edited. So cards stay in the channel, as replies.
    // A conversation stays where the person is.
    const staysPut = approval !== undefined || post.content.kind === 'reply' || address.startsWith('@');
    const thread = root && !staysPut ? await threadOf(root, card.thread_key ?? post.thread) : undefined;
    const chat = thread ?? (await channelAt(address));
    const message_reference = root && !thread ? { message_id: root.message, fail_if_not_exists: false } : undefined;
    // With the nonce, a send that is repeated after a crash gives the first message back.
    const nonce = `${post.id.slice(0, 16)}${post.placement ? post.revision : ''}`;
    const body = { ...discordMessage(card), message_reference, nonce, enforce_nonce: true };
    const { id } = (await rest.post(Routes.channelMessages(chat), { body })) as { id: string };
    return { chat, message: id };
  }

  return {
    send: (outgoing) => send(outgoing).catch(explain),
    async edit({ chat, message }, card) {
      await rest.patch(Routes.channelMessage(chat, message), { body: discordMessage(card) }).catch(explain);
    },
  };
}
