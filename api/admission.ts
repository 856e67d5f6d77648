import type { IncomingHttpHeaders } from 'node:http';
import type { Request } from 'express';
import { Refusal } from '../core/errors.ts';
import { isLoopback } from '../core/network.ts';
import { rateLimiter } from '../services/members/rate-limit.ts';
import type { Tenants } from '../services/members/tenants.ts';
import type { Caller, Tenant } from '../services/tenant.ts';

/** `vet` may turn the request away before its token is checked. */
export type Admit = (
  request: Request,
  vet?: (tenant: Tenant, headers: IncomingHttpHeaders) => void,
) => Promise<{ tenant: Tenant; caller: Caller; reauthenticate: () => Promise<Caller> }>;

/** The tenant and the identity come from the credential, and from nothing else in a request. */
export function admission(tenants: Tenants): Admit {
  const count = rateLimiter();
  return async (request, vet) => {
    const secret = /^bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const { tenant, authenticate } = await tenants.holderOf(secret);
    if (request.res) request.res.locals.tenant = tenant.store.tenant_name;
    vet?.(tenant, request.headers);
    const reauthenticate = async (): Promise<Caller> => suited(request, await authenticate(secret));
    const caller = await reauthenticate();
    count(tenant, caller);
    return { tenant, caller, reauthenticate };
  };
}

function suited(request: Request, caller: Caller): Caller {
  const role = request.headers['tollgate-role'];
  if (caller.credential.id === 'none') requireLocalProgram(request);
  if (role === undefined || role === caller.role) return caller;
  const needed = `only the token of a member with the role ${String(role)}`;
  throw new Refusal('forbidden', `${caller.member} has the role ${caller.role}, and this client takes ${needed}.`);
}

/** With no token to steal, any web page could otherwise decide through the visitor's browser. */
function requireLocalProgram(request: Request): void {
  if (
    isLoopback(request.hostname) &&
    !request.get('origin') &&
    !request.get('x-forwarded-for') &&
    !request.get('forwarded')
  )
    return;
  throw new Refusal(
    'forbidden',
    'Without a token, Tollgate answers only programs on its own machine: no browsers, no proxies.',
  );
}
