import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { Refusal } from '../../core/errors.ts';
import { plain } from '../../core/visible.ts';
import { connect } from '../connection.ts';
import { printList } from '../lists.ts';
import { print, say } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

/** The browser comes back to this machine, so it never has to reach the server. Tokens never come here. */
export async function login(options: GlobalOptions & { port?: number }, server: string): Promise<void> {
  const { mcpLogins } = await connect(options);
  const listener = createServer();
  await once(listener.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  try {
    const redirect_uri = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`;
    const { authorization_url, expires_at } = await mcpLogins.start(server, redirect_uri);
    if (authorization_url && expires_at) {
      const advice = 'If the browser is on another machine, paste the address that it ends up at.';
      say(options, `Open this link to log in to ${server}:`, '', authorization_url, '', advice);
      const state = new URL(authorization_url).searchParams.get('state');
      await mcpLogins.finish(server, await callback(options, listener, redirect_uri, state, Date.parse(expires_at)));
    }
  } finally {
    listener.close().closeAllConnections();
  }
  const made = (await mcpLogins.list()).items.find((one) => one.server === server);
  print(options, made, () => [`Logged in to ${server}.`]);
}

/** The first address with this login's state, from the browser or from the keyboard. */
function callback(
  options: GlobalOptions,
  listener: Server,
  base: string,
  state: string | null,
  deadline: number,
): Promise<string> {
  const typed = createInterface({ input: process.stdin });
  const isOurs = (url: URL | null): url is URL => url?.searchParams.get('state') === state;
  return new Promise<string>((resolve, reject) => {
    // The two machines' clocks may differ, and the server has the last word.
    const wait = Math.max(deadline - Date.now(), 60_000);
    setTimeout(reject, wait, new Refusal('gone', 'The login took too long. Start another.')).unref();
    listener.on('request', (request, response) => {
      const url = URL.parse(request.url ?? '', base);
      if (!isOurs(url)) response.writeHead(404).end();
      else response.setHeader('content-type', 'text/plain').end('Go back to the terminal.\n', () => resolve(url.href));
    });
    typed.on('line', (line) => {
      const url = URL.parse(line.trim());
      if (isOurs(url)) resolve(url.href);
      else say(options, `That is not this login’s address, which starts with ${base}.`);
    });
  }).finally(() => {
    typed.close();
    process.stdin.destroy();
  });
}

export async function logout(options: GlobalOptions, server: string): Promise<void> {
  const ended = await (await connect(options)).mcpLogins.end(server);
  print(options, ended, () => [plain(`Logged out of ${server}. ${ended.detail ?? ''}`.trim())]);
}

export async function status(options: GlobalOptions): Promise<void> {
  const page = await (await connect(options)).mcpLogins.list();
  printList(options, page, {
    SERVER: (one) => one.server,
    STATUS: (one) => one.status.replace('_', ' '),
    BY: (one) => one.logged_in_by,
    SINCE: (one) => one.logged_in_at,
    SCOPE: (one) => one.scope,
    '': (one) => one.detail,
  });
}
