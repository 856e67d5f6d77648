import { timingSafeEqual } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Refusal } from '../../core/errors.ts';
import { own, sha256 } from '../../core/json.ts';
import { ADMIN, ADMIN_TOKEN_ID, NO_CREDENTIAL_ID } from '../../core/members/roles.ts';
import type { Token } from '../../core/members/roles.ts';
import { describeSuspension } from '../../core/members/suspension.ts';
import { isSessionSecret } from '../../core/sessions/secrets.ts';
import { sessionCaller } from '../sessions/sessions.ts';
import type { Caller, Tenant } from '../tenant.ts';

export type Authenticate = (secret: string | undefined) => Promise<Caller>;

export interface AdminToken {
  secret: string;
  /** From `registerAdminToken`. */
  id: string;
}

/** With no `adminToken`, authentication is off: whoever shows no member's token is the admin. */
export function authenticator(tenant: Tenant, adminToken: AdminToken | undefined): Authenticate {
  const { store, config } = tenant;
  const adminHash = adminToken === undefined ? undefined : Buffer.from(sha256(adminToken.secret));
  const admin = (id: string, secret?: string): Caller => ({
    member: ADMIN,
    role: 'admin',
    credential: { id, created_by: null },
    root_credential_id: adminToken?.id,
    secret,
  });

  // Requests that arrive together share a query. It starts after the last of them, so none can miss a revocation.
  const upcoming = new Map<string, Promise<Token | undefined>>();
  function findToken(hash: string): Promise<Token | undefined> {
    const found =
      upcoming.get(hash) ??
      nextTurn().then(() => {
        upcoming.delete(hash);
        return store.read.tokens.find('hash', hash);
      });
    upcoming.set(hash, found);
    return found;
  }

  return async (secret) => {
    if (secret === undefined) {
      if (!adminHash) return admin(NO_CREDENTIAL_ID);
      throw new Refusal(
        'unauthenticated',
        'Send a token as "Authorization: Bearer …". The CLI reads TOLLGATE_API_TOKEN.',
      );
    }
    if (isSessionSecret(secret)) return sessionCaller(tenant, secret);
    const hash = sha256(secret);
    if (adminHash && timingSafeEqual(adminHash, Buffer.from(hash))) return admin(ADMIN_TOKEN_ID, secret);
    const token = await findToken(hash);
    if (!token && !adminHash) return admin(NO_CREDENTIAL_ID);
    const member = token?.revoked_at === null ? own(config.members, token.member) : undefined;
    if (!token || !member)
      throw new Refusal('unauthenticated', 'This token is unknown or revoked. Ask an admin for a new one.');
    if (token.suspended_at !== null) throw new Refusal('unauthenticated', describeSuspension(`The token ${token.id}`));
    return {
      member: token.member,
      role: member.role,
      credential: { id: token.id, created_by: token.created_by },
      secret,
    };
  };
}
