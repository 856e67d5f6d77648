import { messageOf } from '../../../core/errors.ts';
import { failureNote, howToLogIn, isDue, isMachine } from '../../../core/mcp-logins/state.ts';
import type { Login } from '../../../core/mcp-logins/state.ts';
import type { Store } from '../../../store/store.ts';
import { ToolFailure } from '../../tool.ts';
import type { Remote } from './authority.ts';
import { loginOf, renew } from './renewal.ts';

/** How long a server that has no login is spared the query. A 401 ends that at once. */
const NONE_FRESH_MS = 1000;
const TOKENS_REMEMBERED = 8;

/** The request was not sent, or was turned away unheard. */
export class LoginNeeded extends ToolFailure {
  constructor(message: string) {
    super('unsent', message);
  }
}

/** Adds a tenant's token to its requests to one server. Each reads the store, so all processes see a logout at once. */
export class Bearer {
  /** The latest tokens that the server has seen, and so could echo. */
  shown: string[] = [];
  #noneUntil = 0;
  readonly #renewals = new Map<string | undefined, Promise<Login | undefined>>();
  readonly #send: typeof fetch;

  constructor(
    private readonly remote: Remote,
    private readonly openStore: () => Store,
  ) {
    this.#send = remote.egress.fetchFor('mcp');
  }

  /** A 401 comes before the server acts, so that request alone is sent again. */
  readonly fetch: typeof fetch = async (url, options) => {
    const sendWith = async (token: string | undefined): Promise<Response | undefined> => {
      const headers = new Headers(options?.headers);
      if (token) headers.set('authorization', `Bearer ${token}`);
      if (token && !this.shown.includes(token)) this.shown = [token, ...this.shown].slice(0, TOKENS_REMEMBERED);
      const response = await this.#send(url, { ...options, headers });
      if (response.status !== 401) return response;
      await response.body?.cancel();
      return undefined;
    };
    let token = await this.#unsent(this.#current());
    let response = await sendWith(token);
    // A stored token that takes the place of none may need renewing itself.
    for (let left = token ? 1 : 2; !response && left > 0; left--) {
      token = await this.#unsent(this.#replace(token));
      response = await sendWith(token);
    }
    if (response) return response;
    const { name } = this.remote;
    throw new LoginNeeded(`The MCP server "${name}" refuses even a new token. ${howToLogIn(name)}`);
  };

  /** A process that stopped during a refresh would lose the new refresh token. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#renewals.values());
  }

  #store(): Store | undefined {
    try {
      return this.openStore();
    } catch {
      // The command checks a config with no server, and can still list the tools that need no login.
      return undefined;
    }
  }

  async #current(): Promise<string | undefined> {
    const store = this.#store();
    if (!store || performance.now() < this.#noneUntil) return undefined;
    const { tokens } = (await loginOf(this.remote, store.read)) ?? {};
    if (tokens && !isDue(tokens, Date.now())) return tokens.access_token;
    if (!tokens && !isMachine(this.remote.server)) return void (this.#noneUntil = performance.now() + NONE_FRESH_MS);
    const stillHolds = (): boolean => Date.now() < (tokens?.expires_at ?? 0);
    if (stillHolds() && !tokens?.refresh_token && !isMachine(this.remote.server)) return tokens?.access_token;
    return this.#replace(tokens?.access_token).catch((error: unknown) => {
      if (error instanceof LoginNeeded || !stillHolds()) throw error;
      return tokens?.access_token;
    });
  }

  async #replace(stale: string | undefined): Promise<string> {
    const { name } = this.remote;
    const store = this.#store();
    if (!store) throw new LoginNeeded(`The MCP server "${name}" needs a login, which only a running Tollgate holds.`);
    const renewal =
      this.#renewals.get(stale) ?? renew(this.remote, store, stale).finally(() => this.#renewals.delete(stale));
    this.#renewals.set(stale, renewal);
    const { tokens, failure } = (await renewal) ?? {};
    if (!tokens)
      throw new LoginNeeded(
        failure ? failureNote(name, failure) : `The MCP server "${name}" needs a login. ${howToLogIn(name)}`,
      );
    this.#noneUntil = 0;
    return tokens.access_token;
  }

  /** Whatever goes wrong in getting a token, the request that waits for it has not left. */
  #unsent<T>(token: Promise<T>): Promise<T> {
    return token.catch((error: unknown) => {
      if (error instanceof LoginNeeded) throw error;
      throw new LoginNeeded(`There is no token for the MCP server "${this.remote.name}" now. ${messageOf(error)}`);
    });
  }
}
