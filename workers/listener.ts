import { once } from 'node:events';
import { createServer } from 'node:http';
import type { RequestListener } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { MESSAGE_CLASSES } from '../api/messages.ts';
import { codeOf, messageOf, Refusal } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { atMost } from './chores.ts';

export interface Listener {
  url: string;
  /** Requests that came before this have been waiting for it. */
  serve: (app: RequestListener) => void;
  /** Takes no more requests, and gives those under way this long to finish. */
  close: (withinMs?: number) => Promise<void>;
}

/** Takes the port before anything slow starts, so that a port in use is reported at once. */
export async function listen(host: string, port: number): Promise<Listener> {
  let app: RequestListener | undefined;
  const early: Parameters<RequestListener>[] = [];
  // Node.js dispatches all the pipelined requests of a chunk, a thousand or more, in one turn of the event loop.
  const pendingResponses = new WeakMap<Socket, number>();
  const server = createServer({ ...MESSAGE_CLASSES, keepAliveTimeout: 65_000 }, (request, response) => {
    const { socket } = request;
    const countPending = (change: number): number => {
      pendingResponses.set(socket, (pendingResponses.get(socket) ?? 0) + change);
      return pendingResponses.get(socket) ?? 0;
    };
    if (countPending(1) > LIMITS.pipelined_requests) return void socket.destroy();
    response.on('finish', () => countPending(-1));
    if (!server.listening) response.setHeader('connection', 'close');
    if (app) app(request, response);
    else early.push([request, response]);
  });
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  function reap(): void {
    server.closeIdleConnections();
    // Clients and load balancers open spare connections, and Node does not count one that is unused as idle.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    const cause =
      codeOf(error) === 'EADDRINUSE' ? 'it is in use. Stop what holds it, or give another --port' : messageOf(error);
    throw new Refusal('conflict', `Tollgate cannot listen on ${host} port ${port}: ${cause}.`);
  });
  const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return {
    url: `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`,
    serve(ready) {
      app = ready;
      for (const exchange of early.splice(0)) ready(...exchange);
    },
    async close(withinMs = 0) {
      if (!server.listening) return;
      const closed = once(server.close(), 'close');
      const reaping = setInterval(reap, 20);
      await atMost(withinMs, closed);
      clearInterval(reaping);
      server.closeAllConnections();
    },
  };
}
