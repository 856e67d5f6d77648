import { randomBytes } from 'node:crypto';
import { invalid, Refusal } from '../../core/errors.ts';
import { own, sha256 } from '../../core/json.ts';
import { requireAdmin } from '../../core/members/roles.ts';
import { newId } from '../../core/names.ts';
import { unknownName } from '../../core/problems.ts';
import { SESSION_LIMITS } from '../../core/sessions/schema.ts';
import type { SignedIn, SignInLink } from '../../core/sessions/schema.ts';
import { CSRF_PREFIX, isSessionSecret, LINK_PREFIX, sessionSecret } from '../../core/sessions/secrets.ts';
import { timestamp } from '../../core/time.ts';
import { getLineage, requireActiveCredential } from '../members/lineage.ts';
import { secretsFor } from '../members/secrets.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { findOpen } from './sessions.ts';

function authorise({ config }: Tenant, caller: Caller, member: string): void {
  if (member !== caller.member) requireAdmin(caller, 'make a sign-in link for another member');
  // A relay would read the link, and could then vote as the member at any risk.
  if (caller.is_hearsay) throw new Refusal('forbidden', 'A relay cannot sign anyone in. Ask an admin for a link.');
  if (isSessionSecret(caller.secret ?? '')) requireAdmin(caller, 'make a sign-in link from within a session');
  const found = own(config.members, member);
  if (!found) throw invalid('The request', [unknownName('member', member, Object.keys(config.members), ['member'])]);
  if (found.role === 'agent') throw new Refusal('forbidden', `${member} is an agent. The control panel is for people.`);
}

/** The secret is in the URL's fragment, which browsers send to no server. */
export function createSignInLink(tenant: Tenant, caller: Caller, member = caller.member): Promise<SignInLink> {
  authorise(tenant, caller, member);
  const { repeater, secretOf } = secretsFor(caller, LINK_PREFIX);

  return tenant.store.write(async (tx) => {
    await requireActiveCredential(tx, caller);
    await tx.sessions.dropExpired(tx.at);
    const id = await once(tx, repeater, async () => {
      const session = {
        id: newId('ses', tx.now),
        member,
        started_at: null,
        ended_at: null,
        suspended_at: null,
        created_by: caller.member,
        ...getLineage(caller),
        created_at: tx.at,
        expires_at: timestamp(tx.now + SESSION_LIMITS.link_minutes * 60_000),
      };
      const position = tx.emit('session.linked', { actor: caller.member }, { session_id: session.id, member });
      await tx.sessions.add(session, sha256(secretOf(session.id)), position);
      return session.id;
    });
    const made = await findOpen(tenant, tx, secretOf(id));
    if (!made) throw new Refusal('conflict', 'The link that this Idempotency-Key made no longer works. Use a new key.');
    return { id, member, expires_at: made.expires_at, url: `${tenant.public_url}/#/sign-in/${secretOf(id)}` };
  });
}

/** Spends a link. Of any number of tries, one gets the session. */
export async function signIn(tenant: Tenant, secret: string): Promise<SignedIn & { cookie: string }> {
  const cookie = randomBytes(32).toString('base64url');
  const csrf_token = CSRF_PREFIX + randomBytes(32).toString('base64url');
  const refusal = new Refusal(
    'unauthenticated',
    `This link has been used, or has expired. A link works once, within ${SESSION_LIMITS.link_minutes} minutes.`,
  );
  // Anyone may call this, so a wrong guess must not take the write lock.
  if (!(await findOpen(tenant, tenant.store.read, secret))) throw refusal;

  return tenant.store.write(async (tx) => {
    const link = await findOpen(tenant, tx, secret);
    if (link?.started_at !== null) throw refusal;
    const times = { started_at: tx.at, expires_at: timestamp(tx.now + SESSION_LIMITS.session_days * 86_400_000) };
    await tx.sessions.change(link.id, { ...times, hash: sha256(sessionSecret(cookie, csrf_token)) });
    tx.emit('session.started', { actor: link.member }, { session_id: link.id, member: link.member });
    return { session: { ...link, ...times }, cookie, csrf_token };
  });
}
