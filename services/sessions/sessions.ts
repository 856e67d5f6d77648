import { notFound, Refusal } from '../../core/errors.ts';
import { own, sha256 } from '../../core/json.ts';
import { can, Capability } from '../../core/members/roles.ts';
import type { Role } from '../../core/members/roles.ts';
import { describeSuspension } from '../../core/members/suspension.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import type { Abilities, Session } from '../../core/sessions/schema.ts';
import { timestamp } from '../../core/time.ts';
import type { Queries } from '../../store/transaction.ts';
import { closeSession, revokeCredentials } from '../members/revocation.ts';
import type { Caller, Tenant } from '../tenant.ts';

function personsRole({ config }: Tenant, member: string): Role | undefined {
  const role = own(config.members, member)?.role;
  return role === 'agent' ? undefined : role;
}

/** The link or session with this secret, while it, its member and the token that made it all still hold. Throws if it is suspended. */
export async function findOpen(tenant: Tenant, from: Queries, secret: string): Promise<Session | undefined> {
  const session = await from.sessions.find('hash', sha256(secret));
  if (session?.ended_at !== null || Date.parse(session.expires_at) <= Date.now()) return undefined;
  const token = await from.tokens.find('id', session.created_with);
  if (!personsRole(tenant, session.member) || token?.revoked_at) return undefined;
  if (session.suspended_at !== null)
    throw new Refusal('unauthenticated', describeSuspension(`The session ${session.id}`));
  return session;
}

export async function sessionCaller(tenant: Tenant, secret: string): Promise<Caller> {
  const session = await findOpen(tenant, tenant.store.read, secret);
  const role = session && personsRole(tenant, session.member);
  if (!role) throw new Refusal('unauthenticated', 'This session has ended. Sign in with a new link.');
  return {
    member: session.member,
    role,
    credential: { id: session.id, created_by: session.created_by },
    root_credential_id: session.created_with,
    secret,
  };
}

export function abilitiesOf({ config }: Tenant, { member, role, credential }: Caller): Abilities {
  const capabilities = Capability.options.filter((capability) => can(config, member, capability));
  return { member, role, credential, capabilities, may_run: own(config.members, member)?.may_run ?? [] };
}

/** An admin sees everyone's. */
export const listSessions = ({ store }: Tenant, caller: Caller, query: PageQuery): Promise<Page<Session>> =>
  store.read.sessions.listOpen(query, timestamp(Date.now()), caller.role === 'admin' ? undefined : caller.member);

/** A session that ends itself signs out. Ending any other is a revocation, which also ends what that session made. */
export const endSession = ({ config, store }: Tenant, caller: Caller, id: string): Promise<Session> =>
  store.write(async (tx) => {
    const session = await tx.sessions.find('id', id);
    if (!session || (caller.role !== 'admin' && session.member !== caller.member)) throw notFound('session', id);
    if (id === caller.credential.id) await closeSession(tx, session, caller.member);
    else await revokeCredentials(tx, config, { credential_ids: [id], caller });
    return { ...session, ended_at: session.ended_at ?? tx.at, suspended_at: null };
  });
