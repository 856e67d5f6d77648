import { generateKeyPairSync, sign } from 'node:crypto';
import { eventually } from '../../support/wait.ts';
import { limits, Platform } from './platform.ts';
import type { Acknowledged, Shown, Writing } from './platform.ts';

const KEYS = generateKeyPairSync('ed25519');
const OTHER_KEYS = generateKeyPairSync('ed25519');

const textsOf = (payload: any): string[] =>
  (payload.embeds ?? [])
    .flatMap(({ title, description, fields = [] }) => [
      title,
      description,
      ...fields.flatMap(({ name, value }) => [name, value]),
    ])
    .filter(Boolean);

export function discordViolations(payload: any): string[] {
  const { broken, most } = limits();
  most('content', payload.content, 2000, 0);
  most('embeds', payload.embeds, 10);
  most('all embeds', textsOf(payload).join(''), 6000);
  most('nonce', payload.nonce, 25);
  for (const { title, description, fields = [] } of payload.embeds) {
    most('a title', title, 256);
    most('a description', description, 4096);
    most('fields', fields, 25, 0);
    for (const { name, value } of fields) {
      most('a field’s name', name.trim(), 256);
      most('a field’s value', value.trim(), 1024);
    }
    if (description?.startsWith('```') && description.match(/`/g).length !== 6)
      broken.push('a backtick can end the code block');
  }
  for (const { components } of payload.components) {
    most('a row', components, 5);
    for (const { custom_id, label } of components) {
      most('custom_id', custom_id, 100);
      most('a label', label, 80);
    }
  }
  if (payload.allowed_mentions?.parse?.length !== 0) broken.push('mentions are not switched off');
  return broken;
}

export function discordView(payload: any): Omit<Shown, 'id' | 'chat'> {
  const texts = textsOf(payload);
  const prose = texts.filter((text) => !text.startsWith('```')).join('\n');
  return {
    text: texts
      .map((text) => (text.startsWith('```') ? text.slice(8, -4) : text.replace(/\\(\W|_)/g, '$1')))
      .join('\n'),
    colour: String(payload.embeds[0].color),
    buttons: payload.components.flatMap(({ components }) =>
      components.map(({ label, custom_id }) => ({ label, action: custom_id })),
    ),
    links: [...prose.replace(/\\./gs, '').matchAll(/\]\((http[^)]+)\)/g)].map(([, url]) => url),
    pings: payload.allowed_mentions.users?.filter((id) => payload.content.includes(`<@${id}>`)) ?? [],
    payload,
  };
}

export class Discord extends Platform {
  readonly name = 'discord';
  readonly channel = '100';
  readonly otherChannel = '200';
  commands: any[] = [];
  #intents = 0;
  readonly #threads = new Set<string>();
  readonly #told = new Map<string, any[]>();

  config() {
    const public_key = Buffer.from(KEYS.publicKey.export({ format: 'jwk' }).x, 'base64url').toString('hex');
    const ids = { application_id: '7', guild_id: '1', channel: this.channel };
    return { bot_token: 'discord-stand-in', ...ids, api_url: `${this.url}/api`, ...(!this.connects && { public_key }) };
  }

  account = (user: number) => `8035111022467891${user}`;
  directChat = (user: number) => `9${this.account(user)}`;

  protected answer(method: string, url: string, body: string) {
    const [resource, id, part, message, action] = url.split('?')[0].split('/').slice(3).map(decodeURIComponent);
    const payload = body && JSON.parse(body);
    const refuse = (status: number, code: number, text: string) => ({ status, body: { code, message: text } });
    if (resource === 'gateway') {
      return {
        body: {
          url: this.url.replace('http', 'ws'),
          shards: 1,
          session_start_limit: { total: 99, remaining: 99, reset_after: 0, max_concurrency: 1 },
        },
      };
    }
    if (resource === 'users')
      return { body: part ? { id: `9${payload.recipient_id}` } : { id: '7', username: 'tollgate' } };
    if (resource === 'applications') return { body: (this.commands = payload) };
    if (resource === 'interactions' || resource === 'webhooks')
      return { body: this.#told.get(part).push(resource === 'webhooks' ? { data: payload } : payload) };
    if (!part) return { body: { id, guild_id: '1' } };

    const trouble = this.trouble?.(id);
    if (trouble === 'outage') return { status: 502 };
    if (trouble === 'forbidden') return refuse(403, 50001, 'Missing Access');
    if (trouble)
      return { status: 429, headers: { 'retry-after': trouble.retry_after }, body: { ...trouble, global: false } };
    if (action === 'threads') {
      if (this.#threads.has(message)) return refuse(400, 160004, 'A thread has already been created for this message');
      this.#threads.add(message);
      return { body: { id: message } };
    }
    const broken = discordViolations(payload);
    this.violations.push(...broken);
    if (broken.length > 0) return refuse(400, 50035, 'Invalid Form Body');
    const earlier = this.messages.find((one) => one.id === message);
    if (method === 'PATCH' && !earlier) return refuse(404, 10008, 'Unknown Message');
    const under = earlier?.under ?? (this.#threads.has(id) ? id : payload.message_reference?.message_id);
    const shown = {
      id: message ?? String(10n ** 17n + BigInt(++this.count)),
      chat: id,
      ...discordView(payload),
      under,
    };
    this.keep(shown);
    return { body: { id: shown.id, channel_id: id } };
  }

  protected override connected(socket: any) {
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 40_000 } }));
    socket.on('message', (data) => {
      const { op, d } = JSON.parse(data);
      if (op === 1) socket.send(JSON.stringify({ op: 11 }));
      if (op !== 2) return;
      this.#intents = d.intents;
      const ready = {
        v: 10,
        session_id: 's',
        resume_gateway_url: this.url.replace('http', 'ws'),
        user: { id: '7' },
        application: { id: '7' },
        guilds: [],
      };
      socket.send(JSON.stringify({ op: 0, s: ++this.count, t: 'READY', d: ready }));
      super.connected(socket);
    });
  }

  signed(body: string, forged = false) {
    const seconds = String(Math.floor(Date.now() / 1000));
    const signature = sign(null, Buffer.from(seconds + body), (forged ? OTHER_KEYS : KEYS).privateKey).toString('hex');
    const headers = {
      'content-type': 'application/json',
      'x-signature-ed25519': signature,
      'x-signature-timestamp': seconds,
    };
    return fetch(`${this.tollgate}/channels/discord/interactions`, { method: 'POST', headers, body });
  }

  #delivery(user: number, interaction: object, { forged = false, foreign = false } = {}) {
    const id = String(10n ** 17n + BigInt(++this.count));
    const whole = {
      ...{
        id,
        token: `token${id}`,
        application_id: '7',
        version: 1,
        guild_id: foreign ? '2' : '1',
        channel_id: this.channel,
      },
      ...{
        channel: { id: this.channel, type: 0 },
        member: { user: { id: this.account(user) }, roles: [], permissions: '0' },
      },
      ...{ app_permissions: '0', entitlements: [], authorizing_integration_owners: {}, ...interaction },
    };
    return async (): Promise<Acknowledged & { first: any }> => {
      const told = [];
      this.#told.set(whole.token, told);
      let status = 200;
      if (this.connects) {
        (await this.openSocket()).send(JSON.stringify({ op: 0, s: ++this.count, t: 'INTERACTION_CREATE', d: whole }));
        await eventually(() => told[0]);
      } else {
        const response = await this.signed(JSON.stringify(whole), forged);
        status = response.status;
        if (response.ok) told.unshift(await response.json());
      }
      const messages = () => told.filter(({ data }) => data.embeds).map(({ data }) => data);
      this.violations.push(...messages().flatMap(discordViolations));
      if (told[0]?.type === 4 && told[0].data.flags !== 64) this.violations.push('an answer is not private');
      return { status, first: told[0], replies: () => messages().map((data) => discordView(data).text) };
    };
  }

  pressOf(user: number, card: Shown, custom_id: string, options = {}) {
    const message = { id: card.id, channel_id: card.chat, flags: card.payload.flags ?? 0 };
    return this.#delivery(user, { type: 3, message, data: { component_type: 2, custom_id } }, options);
  }

  async reject(user: number, card: Shown) {
    const asked = (await this.press(user, card, 'Reject')) as any;
    const confirmation = { id: '1', chat: card.chat, ...discordView(asked.first.data) };
    return confirmation.buttons.length > 0 ? this.press(user, confirmation, 'Yes') : asked;
  }

  async rework(user: number, card: Shown, value: string) {
    const { custom_id, components } = ((await this.press(user, card, 'Rework')) as any).first.data;
    const filled = components.map(({ type, component }) => ({
      type,
      component: { type: 4, custom_id: component.custom_id, value },
    }));
    return this.#delivery(user, { type: 5, data: { custom_id, components: filled } })();
  }

  /** The bot lacks the Message Content intent unless it asked for it, and then reads only mentions and direct messages. */
  messageOf(user: number, words: string, { direct, mentions, by_bot }: Writing = {}) {
    const id = String(10n ** 17n + BigInt(++this.count));
    const isReadable = direct || mentions || (this.#intents & (1 << 15)) !== 0;
    const d = {
      ...{ id, type: 0, author: { id: this.account(user), bot: by_bot }, mentions: mentions ? [{ id: '7' }] : [] },
      ...(direct ? { channel_id: this.directChat(user) } : { channel_id: this.channel, guild_id: '1' }),
      content: isReadable ? `${mentions ? '<@7> ' : ''}${words}` : '',
    };
    const deliver = async () => {
      const socket = await this.openSocket();
      if (this.#intents & (1 << (direct ? 12 : 9)))
        socket.send(JSON.stringify({ op: 0, s: ++this.count, t: 'MESSAGE_CREATE', d }));
    };
    return { id, deliver };
  }

  commandOf(user: number, name: string, value = '', options = {}) {
    return this.#delivery(
      user,
      { type: 2, data: { id: '1', type: 1, name, options: value ? [{ type: 3, name: 'text', value }] : [] } },
      options,
    );
  }
}
