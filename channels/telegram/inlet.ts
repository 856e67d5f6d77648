import express from 'express';
import type { RequestHandler } from 'express';
import { webhookCallback } from 'grammy';
import type { Bot, Context } from 'grammy';
import type { User } from 'grammy/types';
import type { Card } from '../../core/chat/cards.ts';
import { clip } from '../../core/chat/fit.ts';
import { configuredChannels } from '../../core/chat/routing.ts';
import type { TelegramConfig } from '../../core/chat/schema.ts';
import { Refusal } from '../../core/errors.ts';
import { requireBoundedRequest } from '../../core/json-size.ts';
import { promptedAction, rememberPrompt } from '../../services/chat/prompts.ts';
import { interactionsPath } from '../channel.ts';
import type { Inlet } from '../channel.ts';
import { keepTrying } from '../connection.ts';
import { promptly, WORKING } from '../conversation/conversation.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { Reply } from '../conversation/presses.ts';
import type { Speaker } from '../conversation/speaker.ts';
import { bytesOf, rawBody } from '../raw-body.ts';
import { telegramMessage } from './render.ts';

export const UPDATES = ['message', 'callback_query'] as const;
const TOAST = 200;

export function telegramInlet({ secret_token }: TelegramConfig, bot: Bot, conversation: Conversation): Inlet {
  listen(bot, conversation);
  if (secret_token) {
    const path = interactionsPath('telegram');
    const parseUpdate: RequestHandler = (request, _response, next) => {
      const text = bytesOf(request).toString();
      requireBoundedRequest(text);
      try {
        request.body = JSON.parse(text) as unknown;
      } catch {
        throw new Refusal('malformed', 'The update is not valid JSON.');
      }
      next();
    };
    const receive = webhookCallback(bot, 'express', { secretToken: secret_token });
    return {
      routes: express.Router().post(path, rawBody(), parseUpdate, receive),
    };
  }
  const poll = () => bot.start({ allowed_updates: UPDATES });
  return { connect: () => keepTrying(poll, () => bot.stop(), conversation.warn) };
}

function listen(bot: Bot, conversation: Conversation): void {
  const { tenant, warn } = conversation;
  const ourGroups = configuredChannels(tenant.config);

  // Telegram has no private replies, so an answer in just any group would show our approvals to its members.
  const speakerOf = ({ chat, msg }: Context, from: User, delivery_id: string, mayBeAnywhere = false): Speaker => ({
    platform: 'telegram',
    user_id: String(from.id),
    username: from.username,
    delivery_id,
    address: !chat || chat.type === 'private' ? `@${from.id}` : String(chat.id),
    thread: msg?.is_topic_message ? String(msg.message_thread_id) : undefined,
    is_foreign: !mayBeAnywhere && chat?.type !== 'private' && !ourGroups.includes(`telegram:${chat?.id ?? ''}`),
  });
  const promptKey = ({ chat, from }: Context, message_id: number): string =>
    `telegram ${chat?.id ?? ''} ${message_id} ${from?.id ?? ''}`;

  /** A prompt's id is known only once it is sent, so a reply to it can arrive before it is stored. */
  const unstoredPrompts = new Set<Promise<void>>();

  async function show(context: Context, reply: Reply): Promise<void> {
    const reply_parameters = context.msg && { message_id: context.msg.message_id, allow_sending_without_reply: true };
    if (!('prompt' in reply)) {
      const { text, ...options } = telegramMessage(reply);
      await context.reply(text, { ...options, reply_parameters });
      return;
    }
    // There are no dialogs. The mention makes the forced reply open for this person alone.
    const mentions = context.from && [{ account: String(context.from.id), name: context.from.first_name }];
    const { text, parse_mode } = telegramMessage({
      title: `${reply.prompt.title}: ${reply.approval_id}`,
      body: reply.prompt.label,
      tone: 'again',
      mentions,
    });
    const stored = context
      .reply(text, { parse_mode, reply_parameters, reply_markup: { force_reply: true, selective: true } })
      .then(({ message_id }) => rememberPrompt(tenant, promptKey(context, message_id), reply.action));
    unstoredPrompts.add(stored);
    await stored.finally(() => unstoredPrompts.delete(stored));
  }

  /** The update is acknowledged when its listener returns: after the commit, or after 2 s if that is slow. */
  async function answer(
    reply: Promise<Reply>,
    tell: (reply: Reply) => Promise<unknown>,
    tellLate = tell,
  ): Promise<void> {
    const prompt = await promptly(reply);
    void tell(prompt ?? WORKING)
      .catch(warn)
      .then(async () => prompt ?? tellLate(await reply))
      .catch(warn);
  }

  bot.on('callback_query:data', (context) => {
    const { id, from, data, message } = context.callbackQuery;
    const isConfirmation = message?.reply_markup?.inline_keyboard
      .flat()
      .some((key) => 'callback_data' in key && key.callback_data.startsWith('keep:'));
    const tell = async (reply: Reply): Promise<void> => {
      const toast = 'prompt' in reply || reply.buttons ? undefined : clip(reply.body ?? reply.title, TOAST).text;
      await context.answerCallbackQuery({ text: toast }).catch(warn);
      if (toast === undefined) await show(context, reply);
      else if (isConfirmation && reply !== WORKING) await replace(context, reply as Card);
    };
    return answer(conversation.press(speakerOf(context, from, id, true), data), tell, (reply) => show(context, reply));
  });

  bot.on('message:text', async (context) => {
    const { from, text, message_id, chat, reply_to_message: repliedTo } = context.message;
    // Whoever writes as a channel, or as an anonymous admin, is nobody in particular.
    if (from.is_bot || context.message.sender_chat) return;
    const delivery_id = `${chat.id} ${message_id}`;
    const speaker = speakerOf(context, from, delivery_id);
    const tell = (reply: Reply): Promise<void> => show(context, reply);
    const [, name, addressee, rest = ''] = /^\/(\w+)(?:@(\w+))?(?:\s+(.*))?$/s.exec(text) ?? [];
    if (name) {
      if (addressee && addressee.toLowerCase() !== bot.botInfo.username?.toLowerCase()) return;
      // Every chat with a bot opens with /start.
      await answer(conversation.command(speaker, name === 'start' ? 'help' : name, rest), tell);
      return;
    }
    if (repliedTo) await Promise.allSettled(unstoredPrompts);
    const action = repliedTo && (await promptedAction(tenant, promptKey(context, repliedTo.message_id)));
    if (action) return answer(conversation.press(speakerOf(context, from, delivery_id, true), action, text), tell);

    const mention = new RegExp(`(?<!\\w)@${bot.botInfo.username}\\b[,:]?`, 'gi');
    await conversation.message(speaker, {
      text: text.replace(mention, ''),
      message_id: String(message_id),
      under: { chat: String(chat.id), message: String(message_id), topic: speaker.thread },
      is_addressed:
        chat.type === 'private' ||
        mention.test(text) ||
        // In a topic, every message replies to the one that opened it.
        (repliedTo?.from?.id === bot.botInfo.id && !repliedTo.forum_topic_created),
    });
  });

  bot.catch(({ error }) => warn(error));
}

async function replace(context: Context, card: Card): Promise<void> {
  const { text, ...options } = telegramMessage(card);
  await context.editMessageText(text, options);
}
