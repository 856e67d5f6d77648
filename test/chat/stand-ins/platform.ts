import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import { eventually } from '../../support/wait.ts';

/** A message as a person in the chat would see it. */
export interface Shown {
  id: string;
  chat: string;
  /** The message, thread or topic that it hangs from. */
  under?: string;
  text: string;
  colour: string;
  buttons: { label: string; action: string }[];
  links: string[];
  pings: string[];
  payload: any;
}

export interface Acknowledged {
  status: number;
  /** Everything that the person is told in answer, then or later. */
  replies: () => string[];
}

export interface Writing {
  /** In a direct chat with the bot, and not in the channel. */
  direct?: boolean;
  mentions?: boolean;
  /** The id of the message that opened the thread, where there are threads. */
  thread?: string;
  by_bot?: boolean;
}

export interface Written {
  id: string;
  deliver: () => Promise<unknown>;
}

/** A chat platform on loopback. It holds each payload to the platform's documented limits, and refuses as the platform would. */
export abstract class Platform {
  abstract readonly name: 'slack' | 'discord' | 'telegram';
  abstract readonly channel: string;
  abstract readonly otherChannel: string;
  readonly messages: Shown[] = [];
  readonly violations: string[] = [];
  /** May answer a post or an edit in the platform's place. */
  trouble?: (chat: string) => 'outage' | 'forbidden' | { retry_after: number } | undefined;
  url: string;
  tollgate: string;
  protected socket: any;
  protected count = 0;
  readonly #server = createServer(async (request, response) => {
    const {
      status = 200,
      headers = {},
      body = {},
    } = await this.answer(request.method, request.url, await text(request), request.headers);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  readonly #sockets = new WebSocketServer({ server: this.#server }).on('connection', (socket) =>
    this.connected(socket),
  );

  /** `connects`: Tollgate keeps a connection to the platform, as a laptop would, and is not called over HTTP. */
  constructor(readonly connects = false) {}

  async start(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.#server.address() as any).port}`;
    return this;
  }

  close(): void {
    for (const socket of this.#sockets.clients) socket.terminate();
    this.#server.closeAllConnections();
    this.#server.close();
  }

  cards(approval_id: string): Shown[] {
    return this.messages.filter((message) => message.text.includes(approval_id) && message.text.includes('Asked by'));
  }

  card(approval_id: string, shows: string | RegExp = ''): Promise<Shown> {
    return eventually(() => this.cards(approval_id).find((card) => card.text.match(shows)));
  }

  press(user: number, card: Shown, label: string, options = {}): Promise<Acknowledged> {
    return this.pressOf(user, card, card.buttons.find((button) => button.label.includes(label)).action, options)();
  }

  protected keep(shown: Shown): void {
    const at = this.messages.findIndex(({ id, chat }) => id === shown.id && chat === shown.chat);
    this.messages[at < 0 ? this.messages.length : at] = shown;
  }

  protected async openSocket(): Promise<any> {
    return eventually(() => (this.socket?.readyState === 1 ? this.socket : undefined));
  }

  protected connected(socket: any): void {
    this.socket = socket;
  }

  protected abstract answer(method: string, url: string, body: string, headers: any): any;
  abstract config(): object;
  /** The account of the n-th person. */
  abstract account(user: number): string | number;
  abstract directChat(user: number): string;
  /** Gives the function that delivers one press, so that it can be delivered again. */
  abstract pressOf(
    user: number,
    card: Shown,
    action: string,
    options?: { forged?: boolean; foreign?: boolean },
  ): () => Promise<Acknowledged>;
  /** Presses Reject, then confirms. */
  abstract reject(user: number, card: Shown): Promise<Acknowledged>;
  /** Presses Rework, then gives the reason. */
  abstract rework(user: number, card: Shown, reason: string): Promise<Acknowledged>;
  abstract messageOf(user: number, text: string, options?: Writing): Written;
  abstract commandOf(
    user: number,
    name: string,
    text?: string,
    options?: { foreign?: boolean },
  ): () => Promise<Acknowledged>;
}

/** Collects what breaks a limit. */
export function limits() {
  const broken: string[] = [];
  const most = (what: string, value: { length: number } | undefined, limit: number, least = 1) => {
    if (value !== undefined && (value.length > limit || value.length < least))
      broken.push(`${what} has a length of ${value.length}`);
    if (typeof value === 'string' && !value.isWellFormed()) broken.push(`${what} has half a character`);
  };
  return { broken, most };
}
