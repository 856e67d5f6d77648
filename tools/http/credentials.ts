import type { Config } from '../../core/config/schema.ts';
import { Refusal } from '../../core/errors.ts';
import { isLoopback } from '../../core/network.ts';
import { hostMatcher } from '../egress/hosts.ts';

/** Finds a URL's `http.headers`. Each redirect is looked up afresh, so none carries another host's. */
export function credentialsBy(headers: Config['http']['headers']): (url: URL) => Record<string, string> {
  const credentialed = Object.entries(headers).map(([host, values]) => ({ ...hostMatcher(host), values }));
  return (url) => {
    const credentials: Record<string, string> = {};
    for (const { test, namesPort, values } of credentialed) {
      if (!test(url)) continue;
      if (url.protocol === 'http:' && !namesPort && !isLoopback(url.hostname)) {
        throw new Refusal(
          'invalid',
          `The credentials for ${url.host} would travel unencrypted. Use https://, or list them under "${url.host}:80".`,
        );
      }
      for (const [name, value] of Object.entries(values)) credentials[name.toLowerCase()] = value;
    }
    return credentials;
  };
}
