import { baseUrlOf } from '../../core/agents/providers.ts';
import type { Config } from '../../core/config/schema.ts';
import { Refusal } from '../../core/errors.ts';
import type { AddressRules } from './addresses.ts';
import { bareHost, hostMatcher } from './hosts.ts';

/** Each has destinations of its own: a host that is named for one is closed to the others. */
export type Purpose = 'http' | 'callback' | 'model' | 'embedding' | 'mcp' | 'oauth' | 'relay';

/** Gives the URL, or refuses it. */
export type Check = (purpose: Purpose, target: string | URL) => URL;

function among(urls: (string | undefined)[]): (url: URL) => boolean {
  const origins = new Set(urls.flatMap((url) => (url ? new URL(url).origin : [])));
  return ({ origin }) => origins.has(origin);
}

/** Makes the check that every request and every redirect passes. */
export function destinations({ http, models, mcp, channels }: Config, { mayFollow }: AddressRules): Check {
  const allowed = http.allow.map(hostMatcher);
  const isAllowed = (url: URL): boolean => allowed.some(({ test }) => test(url));
  const isModel = among(Object.values(models).map(baseUrlOf));
  const servers = Object.values(mcp);
  const isNamedForLogins = among(servers.flatMap(({ url, oauth }) => [url, oauth?.issuer]));
  const rules: Record<Purpose, [permits: (url: URL) => boolean, remedy: string]> = {
    http: [isAllowed, 'Add it to http.allow'],
    callback: [isAllowed, 'Add it to http.allow'],
    model: [isModel, 'Name it under models'],
    embedding: [isModel, 'Name it under models'],
    mcp: [among(servers.map(({ url }) => url)), 'Name it under mcp'],
    relay: [among([channels.relay?.url]), 'Name it as channels.relay'],
    // An MCP server says where its logins are made.
    oauth: [
      (url) => isNamedForLogins(url) || (url.protocol === 'https:' && mayFollow(bareHost(url))),
      'Logins go only to public HTTPS hosts, unless you name one as the server’s oauth.issuer',
    ],
  };
  return (purpose, target) => {
    const url = typeof target === 'string' ? URL.parse(target) : target;
    if (!url || !['http:', 'https:'].includes(url.protocol))
      throw new Refusal('invalid', 'The URL must be whole, and start with https:// or http://.');
    if (url.username || url.password) {
      const place = purpose === 'http' ? ' Put them under http.headers in tollgate.yaml.' : '';
      throw new Refusal('invalid', `A URL may not hold credentials.${place}`);
    }
    const [permits, remedy] = rules[purpose];
    if (permits(url)) return url;
    throw new Refusal('invalid', `The host ${url.host} is not allowed. ${remedy} in tollgate.yaml.`);
  };
}
