import { channel } from 'node:diagnostics_channel';
import type { Config } from '../../core/config/schema.ts';
import { secretsIn } from '../../core/config/secrets.ts';
import { Refusal } from '../../core/errors.ts';
import { fullName } from '../../core/names.ts';
import { ToolFailure } from '../tool.ts';
import { addressRules } from './addresses.ts';
import { boundResponse } from './bounded-response.ts';
import { destinations } from './destinations.ts';
import type { Check, Purpose } from './destinations.ts';
import { dispatchers } from './dispatchers.ts';
import type { Dispatchers } from './dispatchers.ts';
import { exchange } from './exchange.ts';
import type { Answer, Outgoing } from './exchange.ts';
import { hiddenIn } from './hidden.ts';
import { bareHost, portOf } from './hosts.ts';

/** Published on the diagnostics channel `tollgate:egress`, in the caller's context. A path could hold a secret. */
export interface OutboundCall {
  tenant: string;
  purpose: Purpose;
  method: string;
  host: string;
  started_at: number;
  duration_ms: number;
  status?: number;
  outcome: 'answered' | 'blocked' | 'unsent' | 'failed';
}

const outbound = channel('tollgate:egress');

/**
 * The one way out for a tenant's requests. It follows no redirect: a caller that does sends each hop through it again.
 * A ToolFailure from it means that nothing was sent.
 */
export class Egress {
  readonly check: Check;
  readonly #dispatchers: Dispatchers;
  readonly #secrets: string[];
  readonly #tenant: string;

  constructor(config: Config) {
    const rules = addressRules(config.egress.private);
    this.check = destinations(config, rules);
    this.#dispatchers = dispatchers(rules);
    this.#secrets = secretsIn(config, []);
    this.#tenant = fullName(config.tenant);
  }

  /** For client libraries, and for answers that stream. */
  fetchFor(purpose: Purpose): typeof fetch {
    return (target, options) => {
      if (target instanceof Request) throw new TypeError('Give a URL, not a Request.');
      return this.#send(purpose, options?.method ?? 'GET', target, (url) => {
        const dispatcher = this.#dispatchers.dispatcherFor(url) as unknown as RequestInit['dispatcher'];
        return fetch(url, { ...options, redirect: 'manual', dispatcher }).then(
          (response) => boundResponse(response, purpose, options?.method ?? 'GET'),
          (error: unknown) => {
            const { cause } = error as Error;
            throw cause instanceof ToolFailure ? cause : error;
          },
        );
      });
    };
  }

  exchange(purpose: Purpose, target: URL, request: Outgoing, signal: AbortSignal): Promise<Answer> {
    return this.#send(purpose, request.method, target, (url) =>
      exchange(this.#dispatchers.dispatcherFor(url), url, request, signal),
    );
  }

  /** Connects, and sends nothing. False if a proxy may stand between, which leaves nothing to try. */
  async knock(purpose: Purpose, target: string): Promise<boolean> {
    const url = this.check(purpose, target);
    if (this.#dispatchers.isProxied(url)) return false;
    const place = { protocol: url.protocol, host: url.host, hostname: bareHost(url), port: portOf(url) };
    return new Promise((resolve, reject) => {
      this.#dispatchers.connect(place, (error, socket) => {
        if (error) return void reject(error);
        socket.destroy();
        resolve(true);
      });
    });
  }

  /** For what a model is to read. Whatever a file, a tool or a person put there, the config's credentials stay here. */
  withoutSecrets<Value>(value: Value): Value {
    return hiddenIn(value, this.#secrets);
  }

  async #send<Sent extends { status: number }>(
    purpose: Purpose,
    method: string,
    target: string | URL,
    send: (url: URL) => Promise<Sent>,
  ): Promise<Sent> {
    const started_at = Date.now();
    let outcome: OutboundCall['outcome'] = 'blocked';
    let answer: Sent | undefined;
    try {
      const url = this.check(purpose, target);
      outcome = 'answered';
      return (answer = await send(url));
    } catch (error) {
      if (error instanceof Refusal && outcome === 'blocked') throw new ToolFailure('invalid', error.message);
      outcome = error instanceof ToolFailure ? (error.kind === 'unsent' ? 'unsent' : 'blocked') : 'failed';
      throw error;
    } finally {
      if (outbound.hasSubscribers) {
        const host = (typeof target === 'string' ? URL.parse(target) : target)?.host ?? '';
        const call = { tenant: this.#tenant, purpose, method, host, started_at, duration_ms: Date.now() - started_at };
        outbound.publish({ ...call, status: answer?.status, outcome } satisfies OutboundCall);
      }
    }
  }
}

const opened = new WeakMap<Config, Egress>();

/** Tenants share no connection, as one that a tenant may open could be closed to another. */
export function egressOf(config: Config): Egress {
  const egress = opened.get(config) ?? new Egress(config);
  opened.set(config, egress);
  return egress;
}
