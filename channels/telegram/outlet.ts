import { GrammyError } from 'grammy';
import type { Api } from 'grammy';
import { LRUCache } from 'lru-cache';
import type { Placement } from '../../core/chat/posts.ts';
import { DeliveryFailure } from '../channel.ts';
import type { Outgoing, Outlet } from '../channel.ts';
import { telegramMessage } from './render.ts';

function explain(error: unknown): never {
  if (!(error instanceof GrammyError) || error.error_code >= 500) throw error;
  if (error.error_code === 429)
    throw new DeliveryFailure('later', 'Telegram asks us to slow down.', (error.parameters.retry_after ?? 1) * 1000);
  const gone =
    /message to edit not found|message can't be edited/i.test(error.description) ||
    error.parameters.migrate_to_chat_id !== undefined;
  throw new DeliveryFailure(gone ? 'gone' : 'never', `Telegram answered ${error.error_code}: ${error.description}.`);
}

export function telegramOutlet(api: Api, topics: boolean): Outlet {
  // A rate limit can fall between making a topic and posting in it.
  const madeTopics = new LRUCache<string, string>({ max: 1000 });

  async function topicFor(chat: string, { post, card, root, address }: Outgoing): Promise<string | undefined> {
    if (root ?? (!topics || address.startsWith('@') || post.content.kind === 'reply')) return root?.topic;
    const key = `${chat} ${post.thread}`;
    const topic =
      madeTopics.get(key) ??
      String((await api.createForumTopic(chat, card.thread_key ?? post.thread)).message_thread_id);
    madeTopics.set(key, topic);
    return topic;
  }

  async function send(chat: string, outgoing: Outgoing): Promise<Placement> {
    const { text, ...options } = telegramMessage(outgoing.card);
    const { root } = outgoing;
    try {
      const topic = await topicFor(chat, outgoing);
      const reply_parameters =
        root && !topic ? { message_id: Number(root.message), allow_sending_without_reply: true } : undefined;
      const { message_id } = await api.sendMessage(Number(chat), text, {
        ...options,
        message_thread_id: topic ? Number(topic) : undefined,
        reply_parameters,
      });
      return { chat, message: String(message_id), topic };
    } catch (error) {
      // A group gets a new id when it becomes a supergroup.
      const movedTo = error instanceof GrammyError ? error.parameters.migrate_to_chat_id : undefined;
      return movedTo === undefined || String(movedTo) === chat
        ? explain(error)
        : send(String(movedTo), { ...outgoing, root: undefined });
    }
  }

  return {
    send: (outgoing) => send(outgoing.root?.chat ?? outgoing.address.replace(/^@/, ''), outgoing),
    async edit({ chat, message }, card) {
      const { text, ...options } = telegramMessage(card);
      await api.editMessageText(Number(chat), Number(message), text, options).catch((error: unknown) => {
        if (!(error instanceof GrammyError && error.description.includes('message is not modified'))) explain(error);
      });
    },
  };
}
