import { lookup } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { Agent, buildConnector, EnvHttpProxyAgent, Pool } from 'undici';
import type { Dispatcher } from 'undici';
import { codeOf, messageOf } from '../../core/errors.ts';
import { isLoopback } from '../../core/network.ts';
import { ToolFailure } from '../tool.ts';
import type { AddressRules } from './addresses.ts';

type Connector = buildConnector.connector;

const PROXY_VARIABLES = ['http_proxy', 'HTTP_PROXY', 'https_proxy', 'HTTPS_PROXY'];

/** The socket gets the very addresses that were checked, so a name cannot change its answer in between. */
export const checkedLookup =
  ({ mayResolve }: AddressRules, resolve = lookup): LookupFunction =>
  (name, options, callback) => {
    resolve(name, { ...options, all: true }, (error, found) => {
      if (error) return void callback(error, []);
      const usable = found.filter(({ address }) => mayResolve(name, address));
      const [first] = usable;
      if (first) return void (options.all ? callback(null, usable) : callback(null, first.address, first.family));
      const message = `${name} resolves to ${found[0]?.address ?? ''}, which is not a public address.`;
      callback(
        new ToolFailure('invalid', `${message} If that is meant, add it to egress.private in tollgate.yaml.`),
        [],
      );
    });
  };

/** Connection errors are marked here, the one place where it is certain that nothing was sent. */
const marking =
  (connect: Connector): Connector =>
  (options, callback) => {
    connect(options, (error, socket) => {
      if (!error) return void callback(null, socket);
      const cause = messageOf(error) || String(codeOf(error));
      const unsent = new ToolFailure('unsent', `Could not connect to ${options.host ?? options.hostname}: ${cause}.`);
      callback(error instanceof ToolFailure ? error : unsent, null);
    });
  };

export interface Dispatchers {
  connect: Connector;
  isProxied: (url: URL) => boolean;
  dispatcherFor: (url: URL) => Dispatcher;
}

/** Idle connections keep no process alive, so there is nothing to close. */
export function dispatchers(rules: AddressRules): Dispatchers {
  const connect = buildConnector({ lookup: checkedLookup(rules), allowH2: false });
  const options: Agent.Options = {
    // Over HTTP/2, undici resends a refused stream, and one connection error fails every request in flight.
    allowH2: false,
    // Each caller's signal sets its time limit.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect,
    // Behind a proxy, the pool is given undici's own connector, which opens the tunnel.
    factory: (origin, given: Pool.Options) =>
      new Pool(origin, { ...given, connect: marking(given.connect as Connector) }),
  };
  const direct = new Agent(options);
  // `proxyTunnel` uses CONNECT for http: URLs too, so a proxy's failure is not mistaken for the origin's response.
  const proxied = PROXY_VARIABLES.some((name) => process.env[name])
    ? new EnvHttpProxyAgent({ ...options, proxyTunnel: true })
    : undefined;
  // A proxy's loopback is not ours.
  const dispatcherFor = (url: URL): Dispatcher => (proxied && !isLoopback(url.hostname) ? proxied : direct);
  return { connect: marking(connect), isProxied: (url) => dispatcherFor(url) !== direct, dispatcherFor };
}
