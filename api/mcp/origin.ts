import { isIP } from 'node:net';
import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '../../core/errors.ts';
import type { Tenant } from '../../services/tenant.ts';

/** A web page reaches a private server under a domain name of its own, or says where it is from. Neither is served. */
export function requireOwnAddress({ config, public_url }: Tenant, { host = '', origin }: IncomingHttpHeaders): void {
  const name = host.replace(/:\d+$/, '').toLowerCase();
  const isDomain = name.includes('.') && isIP(name.replace(/^\[|\]$/g, '')) === 0;
  if (isDomain && name !== new URL(public_url).hostname && !config.gate.hosts.includes(name))
    throw new Refusal('forbidden', `/mcp is not served as "${name}". Name it in public_url or gate.hosts.`);
  if (origin !== undefined && origin !== new URL(public_url).origin && URL.parse(origin)?.host !== host)
    throw new Refusal('forbidden', '/mcp is not served to other sites’ pages.');
}
