import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../../support/wait.ts';
import { limits, Platform } from './platform.ts';
import type { Acknowledged, Shown, Writing } from './platform.ts';

const SECRET = 'telegram-webhook-secret';
const TAG = /<\/?(b|i|code|pre|blockquote|a)( href="[^"<>]*")?>/g;
const ENTITIES = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&amp;': '&' };
const unescaped = (html: string) => html.replace(TAG, '').replace(/&\w+;/g, (entity) => ENTITIES[entity]);

export function telegramViolations({ text, parse_mode, reply_markup }: any): string[] {
  const { broken, most } = limits();
  most('the text', unescaped(text), 4096);
  if (parse_mode !== 'HTML' || /[<>]|&(?!lt;|gt;|quot;|amp;)/.test(text.replace(TAG, '')))
    broken.push('the HTML cannot be parsed');
  for (const { callback_data } of reply_markup?.inline_keyboard?.flat() ?? [])
    most('callback_data', Buffer.from(callback_data), 64);
  return broken;
}

export function telegramView(payload: any): Omit<Shown, 'id' | 'chat'> {
  const prose = unescaped(payload.text.replace(/<(pre|code)>[^<]*<\/\1>/g, ''));
  return {
    text: unescaped(payload.text).replaceAll('\u2060', ''),
    colour: [...payload.text][0],
    buttons:
      payload.reply_markup?.inline_keyboard
        ?.flat()
        .map(({ text, callback_data }) => ({ label: text, action: callback_data })) ?? [],
    links: [...payload.text.matchAll(/<a href="(http[^"]+)">/g)].map(([, url]) => url),
    pings: [...payload.text.matchAll(/<a href="tg:\/\/user\?id=(\d+)">/g), ...prose.matchAll(/@(\w+)/g)].map(
      ([, who]) => who,
    ),
    payload,
  };
}

export class Telegram extends Platform {
  readonly name = 'telegram';
  readonly channel = '-100';
  readonly otherChannel = '-200';
  readonly registered: any = {};
  readonly topics: string[] = [];
  /** The ids that groups have had since they became supergroups. */
  readonly moved = new Map<string, number>();
  #updates: any[] = [];
  readonly #toasts = new Map<string, string[]>();

  config() {
    return {
      bot_token: '7:telegram-stand-in',
      channel: Number(this.channel),
      api_url: this.url,
      ...(!this.connects && { secret_token: SECRET }),
    };
  }

  account = (user: number) => 5_000_000_000 + user;
  directChat = (user: number) => String(this.account(user));

  protected async answer(_method: string, url: string, body: string) {
    const method = url.split('/').at(-1);
    const payload = JSON.parse(body || '{}');
    const ok = (result: unknown = true) => ({ body: { ok: true, result } });
    const refuse = (status: number, description: string, parameters = {}) => ({
      status,
      body: { ok: false, error_code: status, description, parameters },
    });
    const chat = String(payload.chat_id);
    if (method === 'getMe') return ok({ id: 7, is_bot: true, first_name: 'Tollgate', username: 'tollgate_bot' });
    if (method === 'getChat') return ok({ id: payload.chat_id, type: 'supergroup' });
    if (method === 'getWebhookInfo') return ok({ url: this.registered.setWebhook?.url ?? '' });
    if (method === 'createForumTopic') return ok({ message_thread_id: 9000 + this.topics.push(payload.name) });
    if (method === 'getUpdates') {
      this.#updates = this.#updates.filter(({ update_id }) => update_id >= (payload.offset ?? 0));
      if (this.#updates.length === 0) await sleep(50);
      return ok(this.#updates);
    }
    if (method === 'answerCallbackQuery') {
      if (payload.text?.length > 200) this.violations.push('a toast is too long');
      return ok(this.#toasts.get(payload.callback_query_id).push(payload.text ?? '') > 0);
    }
    if (!['sendMessage', 'editMessageText'].includes(method)) return ok(Boolean((this.registered[method] = payload)));

    const trouble = this.trouble?.(chat);
    if (trouble === 'outage') return refuse(502, 'Bad Gateway');
    if (trouble === 'forbidden') return refuse(403, 'Forbidden: bot is not a member of the group chat');
    if (trouble) return refuse(429, 'Too Many Requests', trouble);
    if (this.moved.has(chat))
      return refuse(400, 'Bad Request: group chat was upgraded', { migrate_to_chat_id: this.moved.get(chat) });
    const broken = telegramViolations(payload);
    this.violations.push(...broken);
    if (broken.length > 0) return refuse(400, 'Bad Request: can’t parse entities');
    const earlier = this.messages.find(({ id }) => id === String(payload.message_id));
    if (payload.message_id && !earlier) return refuse(400, 'Bad Request: message to edit not found');
    if (earlier?.payload.text === payload.text) return refuse(400, 'Bad Request: message is not modified');
    const message_id = payload.message_id ?? ++this.count;
    const under = earlier?.under ?? (payload.message_thread_id ?? payload.reply_parameters?.message_id)?.toString();
    this.keep({ id: String(message_id), chat, ...telegramView(payload), under });
    return ok({ message_id, chat: { id: payload.chat_id } });
  }

  #chat = (id: string) => ({ id: Number(id), type: id.startsWith('-') ? 'supergroup' : 'private' });
  #from = (user: number) => ({ id: this.account(user), is_bot: false, first_name: 'Someone', username: `User${user}` });

  /** Answers are the toasts, and the messages that reply to `about` from now on. */
  #delivery(update: object, about: string, toast_id = '', forged = false) {
    return async (): Promise<Acknowledged & { answers: () => Shown[] }> => {
      const [toasts, before] = [[], this.messages.length];
      this.#toasts.set(toast_id, toasts);
      const whole = { update_id: ++this.count, ...update };
      let status = 200;
      if (this.connects) {
        this.#updates.push(whole);
        await eventually(() => !this.#updates.includes(whole));
      } else {
        const headers = {
          'content-type': 'application/json',
          'x-telegram-bot-api-secret-token': forged ? 'another' : SECRET,
        };
        ({ status } = await fetch(`${this.tollgate}/channels/telegram/interactions`, {
          method: 'POST',
          headers,
          body: JSON.stringify(whole),
        }));
      }
      const answers = () =>
        this.messages
          .slice(before)
          .filter(({ under, text }) => under === about && !(toast_id && text.includes('Steps:')));
      return { status, answers, replies: () => [...toasts.filter(Boolean), ...answers().map(({ text }) => text)] };
    };
  }

  pressOf(user: number, card: Shown, data: string, { forged = false } = {}) {
    const id = `query${++this.count}`;
    const message = {
      message_id: Number(card.id),
      date: 1,
      chat: this.#chat(card.chat),
      reply_markup: card.payload.reply_markup,
    };
    return this.#delivery(
      { callback_query: { id, from: this.#from(user), chat_instance: '1', data, message } },
      card.id,
      id,
      forged,
    );
  }

  async reject(user: number, card: Shown) {
    const asked = (await this.press(user, card, 'Reject')) as any;
    await eventually(() => asked.replies()[0]);
    return asked.answers()[0] ? this.press(user, asked.answers()[0], 'Yes') : asked;
  }

  async askForRework(user: number, card: Shown): Promise<Shown> {
    const asked = (await this.press(user, card, 'Rework')) as any;
    return eventually(() => asked.answers().find(({ payload }) => payload.reply_markup.force_reply));
  }

  async rework(user: number, card: Shown, text: string) {
    return this.say(user, text, { repliesTo: await this.askForRework(user, card) })();
  }

  say(user: number, text: string, { chat = this.channel, repliesTo = undefined as Shown } = {}) {
    const message_id = ++this.count;
    const reply_to_message = repliesTo && { message_id: Number(repliesTo.id), date: 1, chat: this.#chat(chat) };
    return this.#delivery(
      { message: { message_id, date: 1, chat: this.#chat(chat), from: this.#from(user), text, reply_to_message } },
      String(message_id),
    );
  }

  messageOf(user: number, words: string, { direct, mentions, by_bot = false }: Writing = {}) {
    const message = {
      ...{ message_id: ++this.count, date: 1, chat: this.#chat(direct ? this.directChat(user) : this.channel) },
      ...{ from: { ...this.#from(user), is_bot: by_bot }, text: mentions ? `@tollgate_bot ${words}` : words },
    };
    return { id: String(message.message_id), deliver: this.#delivery({ message }, String(message.message_id)) };
  }

  commandOf(user: number, name: string, text = '', { foreign = false } = {}) {
    return this.say(user, `/${name}@tollgate_bot ${text}`.trim(), { chat: foreign ? '-999' : this.channel });
  }
}
