import { createHmac } from 'node:crypto';
import { eventually } from '../../support/wait.ts';
import { limits, Platform } from './platform.ts';
import type { Acknowledged, Shown, Writing } from './platform.ts';

export const SIGNING_SECRET = 'slack-signing-secret';

const unescaped = (text: string) => text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
const everyBlock = (payload: any) => [
  ...(payload.blocks ?? []),
  ...(payload.attachments ?? []).flatMap((one) => one.blocks),
];
const textsOf = (block: any) =>
  [block.text, block.label, ...(block.fields ?? []), ...(block.type === 'context' ? block.elements : [])].filter(
    Boolean,
  );

export function slackViolations(payload: any, mostBlocks = 50): string[] {
  const { broken, most } = limits();
  most('blocks', everyBlock(payload), mostBlocks);
  most('title', payload.title?.text, 24);
  if (/[<>]/.test(payload.text ?? '')) broken.push('the fallback text is not escaped');
  for (const block of everyBlock(payload)) {
    most(`${block.type} text`, block.text?.text, block.type === 'header' ? 150 : 3000);
    most('fields', block.fields, 10);
    most('elements', block.elements, block.type === 'context' ? 10 : 25);
    for (const field of block.fields ?? []) most('a field', field.text, 2000);
    for (const { type, text } of textsOf(block)) {
      if (type === 'plain_text' && /[<>]|&(?!amp;|lt;|gt;)/.test(text)) broken.push('plain text is not escaped');
    }
    for (const button of block.type === 'actions' ? block.elements : []) {
      most('a button', button.text.text, 75);
      most('action_id', button.action_id, 255);
    }
  }
  return broken;
}

export function slackView(payload: any): Omit<Shown, 'id' | 'chat'> {
  const texts = everyBlock(payload).flatMap(textsOf);
  const marked = texts
    .filter(({ type }) => type === 'mrkdwn')
    .map(({ text }) => text)
    .join(' ');
  const buttons = everyBlock(payload).flatMap((block) => (block.type === 'actions' ? block.elements : []));
  return {
    text: texts.map(({ text }) => unescaped(text)).join('\n'),
    colour: payload.attachments?.[0]?.color,
    buttons: buttons.map(({ text, value }) => ({ label: text.text, action: value })),
    links: [...marked.matchAll(/<(http[^|>]+)/g)].map(([, url]) => url),
    pings: [...`${marked} ${payload.text}`.matchAll(/<[@!]([^>]+)>/g)].map(([, who]) => who),
    payload,
  };
}

export function signedBySlack(body: string, secret = SIGNING_SECRET, seconds = Math.floor(Date.now() / 1000)) {
  const signature = `v0=${createHmac('sha256', secret).update(`v0:${seconds}:${body}`).digest('hex')}`;
  const type = body.startsWith('{') ? 'application/json' : 'application/x-www-form-urlencoded';
  return {
    method: 'POST',
    body,
    headers: { 'content-type': type, 'x-slack-signature': signature, 'x-slack-request-timestamp': String(seconds) },
  };
}

export class Slack extends Platform {
  readonly name = 'slack';
  readonly channel = 'C100';
  readonly otherChannel = 'C200';
  readonly homes = new Map<string, Shown>();
  readonly #told = new Map<string, string[]>();
  readonly #modals = new Map<string, any>();
  readonly #acks = new Map<string, any>();

  config() {
    const way = this.connects ? { app_token: 'xapp-1-stand-in' } : { signing_secret: SIGNING_SECRET };
    return { bot_token: 'xoxb-stand-in', channel: this.channel, api_url: `${this.url}/api/`, ...way };
  }

  account = (user: number) => `U${user}`;
  directChat = (user: number) => `DU${user}`;

  protected answer(_method: string, url: string, body: string) {
    const ok = (more = {}) => ({ body: { ok: true, ...more } });
    const refuse = (error: string) => ({ body: { ok: false, error } });
    if (url.startsWith('/respond/')) {
      this.#told.get(url.slice(9)).push(slackView(JSON.parse(body)).text);
      return ok();
    }
    const form: any = Object.fromEntries(new URLSearchParams(body));
    for (const key of ['blocks', 'attachments', 'view']) form[key] &&= JSON.parse(form[key]);
    const method = url.replace('/api/', '');
    if (method === 'auth.test') return ok({ team_id: 'T1', team: 'Example', user: 'tollgate', user_id: 'UBOT' });
    if (method === 'apps.connections.open') return ok({ url: this.url.replace('http', 'ws') });

    const broken = slackViolations(form.view ?? form, form.view ? 100 : 50);
    this.violations.push(...broken);
    if (broken.length > 0) return refuse('invalid_blocks');
    if (method === 'views.open') this.#modals.set(form.trigger_id, form.view);
    if (method === 'views.update') this.#told.get(form.view_id).push(slackView(form.view).text);
    if (method === 'views.publish') this.homes.set(form.user_id, { id: '', chat: 'home', ...slackView(form.view) });
    if (form.view) return ok();

    const chat = form.channel.replace(/^U/, 'DU');
    const trouble = this.trouble?.(chat);
    if (trouble === 'outage') return { status: 503 };
    if (trouble === 'forbidden') return refuse('not_in_channel');
    if (trouble) return { status: 429, headers: { 'retry-after': trouble.retry_after }, ...refuse('ratelimited') };
    const earlier = this.messages.find(({ id }) => id === form.ts);
    if (method === 'chat.update' && !earlier) return refuse('message_not_found');
    const id = form.ts ?? `1700000000.${String(++this.count).padStart(6, '0')}`;
    this.keep({ id, chat, ...slackView(form), under: earlier?.under ?? form.thread_ts });
    return ok({ channel: chat, ts: id });
  }

  protected override connected(socket: any) {
    super.connected(socket);
    socket.on('message', (data) => this.#acks.set(JSON.parse(data).envelope_id, JSON.parse(data)));
    socket.send(JSON.stringify({ type: 'hello' }));
  }

  /** `make` gets the id under which later answers are collected. */
  #delivery(type: 'interactive' | 'slash_commands' | 'events_api', make: (id: string) => any, forged = false) {
    const id = `id${++this.count}`;
    const payload = make(id);
    return async (): Promise<Acknowledged & { id: string }> => {
      const told = [];
      this.#told.set(id, told);
      let status = 200;
      let answer: any;
      if (this.connects) {
        const envelope_id = `envelope${++this.count}`;
        (await this.openSocket()).send(JSON.stringify({ envelope_id, type, payload, accepts_response_payload: true }));
        answer = (await eventually(() => this.#acks.get(envelope_id))).payload;
      } else {
        const form = type === 'interactive' ? { payload: JSON.stringify(payload) } : payload;
        const body = type === 'events_api' ? JSON.stringify(payload) : new URLSearchParams(form).toString();
        const response = await fetch(
          `${this.tollgate}/channels/slack/interactions`,
          signedBySlack(body, forged ? 'another' : undefined),
        );
        [status, answer] = [response.status, JSON.parse((await response.text()) || '{}')];
      }
      if (answer?.blocks || answer?.view) told.unshift(slackView(answer.view ?? answer).text);
      return { id, status, replies: () => told };
    };
  }

  #from = (user: number, foreign = false) => ({
    team: { id: 'T1' },
    user: { id: this.account(user), team_id: foreign ? 'T2' : 'T1' },
  });

  pressOf(user: number, card: Shown, action: string, { forged = false, foreign = false } = {}) {
    const press = (id: string) => ({
      ...{ type: 'block_actions', trigger_id: id, ...this.#from(user, foreign) },
      response_url: card.chat === 'home' ? undefined : `${this.url}/respond/${id}`,
      actions: [{ type: 'button', block_id: 'b', action_id: action, value: action, action_ts: id }],
    });
    return this.#delivery('interactive', press, forged);
  }

  reject(user: number, card: Shown) {
    const { confirm } = everyBlock(card.payload)
      .find(({ type }) => type === 'actions')
      .elements.find(({ text }) => text.text === 'Reject');
    if (!confirm) throw new Error('Reject has no confirmation.');
    return this.press(user, card, 'Reject');
  }

  async rework(user: number, card: Shown, value: string) {
    const { id } = (await this.press(user, card, 'Rework')) as any;
    const modal = await eventually(() => this.#modals.get(id));
    const [{ block_id, element }] = modal.blocks;
    const state = { values: { [block_id]: { [element.action_id]: { type: 'plain_text_input', value } } } };
    return this.#delivery('interactive', (id) => ({
      type: 'view_submission',
      ...this.#from(user),
      view: { ...modal, id, state },
    }))();
  }

  commandOf(user: number, name: string, text = '', { foreign = false } = {}) {
    return this.#delivery('slash_commands', (id) => ({
      ...(name === 'status' ? { command: '/tollgate', text: `status ${text}` } : { command: `/${name}`, text }),
      ...{ user_id: this.account(user), team_id: foreign ? 'T2' : 'T1', channel_id: this.channel },
      ...{ trigger_id: id, response_url: `${this.url}/respond/${id}` },
    }));
  }

  /** A mention comes twice, as it does to an app that subscribes to both events. */
  messageOf(user: number, words: string, { direct, mentions, thread, by_bot }: Writing = {}, more = {}) {
    const ts = `1700000000.${String(++this.count).padStart(6, '0')}`;
    const escaped = words.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    const event = {
      ...{ user: this.account(user), team: 'T1', ts, thread_ts: thread, bot_id: by_bot ? 'B1' : undefined },
      ...(direct ? { channel: this.directChat(user), channel_type: 'im' } : { channel: this.channel }),
      ...{ text: mentions ? `<@UBOT> ${escaped}` : escaped, ...more },
    };
    const deliveries = ['message', ...(mentions && !direct ? ['app_mention'] : [])].map((type) =>
      this.#delivery('events_api', (event_id) => ({
        type: 'event_callback',
        team_id: 'T1',
        event_id,
        event: { type, ...event },
      })),
    );
    return { id: ts, deliver: () => Promise.all(deliveries.map((deliver) => deliver())) };
  }

  async openHome(user: number): Promise<Shown> {
    this.homes.delete(this.account(user));
    const event = { type: 'app_home_opened', user: this.account(user), tab: 'home' };
    await this.#delivery('events_api', (event_id) => ({ type: 'event_callback', team_id: 'T1', event_id, event }))();
    return eventually(() => this.homes.get(this.account(user)));
  }
}
