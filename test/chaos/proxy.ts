import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import type { Socket } from 'node:net';
import getPort from 'get-port';

/** Below the range that the system hands to outgoing connections, so that it stays free while its owner is down. */
export const quietPort = () =>
  getPort({ host: '127.0.0.1', port: Array.from({ length: 20 }, () => randomInt(10_000, 20_000)) });

/** A network link that can be broken: a loopback proxy to a loopback port. */
export class Link {
  /** Sees each chunk that a client sends. If it says so, the chunk arrives, and the link breaks before the answer. */
  losesAnswerTo?: (chunk: Buffer) => boolean;
  answersLost = 0;
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer({ noDelay: true }, (client) => this.#join(client));
  #stalled = false;

  private constructor(
    private readonly target: number,
    readonly port: number,
  ) {}

  static async to(target: number | string): Promise<Link> {
    const link = new Link(Number(target), await quietPort());
    await link.up();
    return link;
  }

  #join(client: Socket): void {
    const server = connect({ host: '127.0.0.1', port: this.target, noDelay: true });
    let doomed = false;
    client.on('data', (chunk) => {
      if (!doomed && this.losesAnswerTo?.(chunk)) [doomed, this.answersLost] = [true, this.answersLost + 1];
      server.write(chunk);
    });
    server.on('data', (chunk) => (doomed ? client.destroy() : client.write(chunk)));
    for (const [socket, other] of [
      [client, server],
      [server, client],
    ]) {
      this.#sockets.add(socket);
      socket.on('error', () => undefined);
      socket.on('close', () => {
        this.#sockets.delete(socket);
        // A stalled link does not even pass on that one end has gone.
        if (!this.#stalled) other.destroySoon();
        else other.once('resume', () => other.destroySoon());
      });
      if (this.#stalled) socket.pause();
    }
  }

  /** Breaks every connection. New ones work. */
  cut(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Breaks every connection, and refuses new ones until `up`. */
  down(): void {
    this.#server.close();
    this.cut();
  }

  /** Passes nothing and breaks nothing until `up`, as when packets are dropped. */
  stall(): void {
    this.#stalled = true;
    for (const socket of this.#sockets) socket.pause();
  }

  async up(): Promise<void> {
    this.#stalled = false;
    this.losesAnswerTo = undefined;
    for (const socket of this.#sockets) socket.resume();
    if (!this.#server.listening) await once(this.#server.listen(this.port, '127.0.0.1'), 'listening');
  }
}

/** PostgreSQL's simple query message for a COMMIT. */
export const isCommit = (chunk: Buffer): boolean => chunk.includes('commit\0');
