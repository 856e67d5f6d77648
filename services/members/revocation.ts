import type { Vote } from '../../core/approvals/schema.ts';
import { own } from '../../core/json.ts';
import { POLICY } from '../../core/members/roles.ts';
import type { Directory, Identity, Lineage, Token } from '../../core/members/roles.ts';
import type { Session } from '../../core/sessions/schema.ts';
import type { Transaction } from '../../store/transaction.ts';
import { withdrawVotes } from '../approvals/record.ts';
import { endGrant, listOpenGrants } from '../grants/manage.ts';
import type { Caller } from '../tenant.ts';
import { findRootCredentialId, getLineage, isSessionId } from './lineage.ts';

const POLICY_IDENTITY: Identity = { member: POLICY, role: 'admin', credential: { id: 'roster', created_by: null } };

interface Revocation {
  /** Tokens, sessions and admin tokens. */
  credential_ids?: string[];
  /** Members all of whose credentials, grants and votes end. */
  isRemoved?: (member: string) => boolean;
  /** Selects credentials that have no row, such as chat accounts. */
  isUnassigned?: (credential_id: string) => boolean;
  /** Absent when a change of configuration causes it. */
  caller?: Caller;
}

/** Ends credentials, and in the same transaction the sessions, links, admin tokens, grants and open votes made with them. */
export async function revokeCredentials(
  tx: Transaction,
  directory: Directory,
  { credential_ids = [], isRemoved = () => false, isUnassigned = () => false, caller }: Revocation,
): Promise<void> {
  const [tokens, sessions] = [await tx.tokens.listAll(), await tx.sessions.listAll()];
  const credentials = [...tokens, ...sessions];
  const endedIds = new Set([
    ...credential_ids,
    ...credentials.filter(({ member }) => isRemoved(member)).map(({ id }) => id),
  ]);
  for (const { created_with } of sessions) if (isUnassigned(created_with)) endedIds.add(created_with);
  const isEnded = (id: string): boolean => endedIds.has(id) || isUnassigned(id);
  // Every admin token has the same `credential_id`, so only `root_id` distinguishes a new one from a replaced one.
  const isLineageEnded = (root_id: string, credential_id: string): boolean =>
    isEnded(root_id) || (isSessionId(credential_id) && isEnded(credential_id));
  // A token that revokes the one that made it is its replacement.
  const callerTokenId = caller && getLineage(caller).created_with;
  const dependents = tokens.filter((token) => token.id !== callerTokenId && endsWithCreator(directory, token));
  addDescendants(endedIds, [...dependents, ...sessions]);

  const actor = caller?.member ?? null;
  for (const { id, member, revoked_at } of tokens) {
    if (revoked_at !== null || !endedIds.has(id)) continue;
    await tx.tokens.change(id, { revoked_at: tx.at, suspended_at: null });
    tx.emit('token.revoked', { actor }, { token_id: id, member });
  }
  for (const session of sessions)
    if (session.ended_at === null && endedIds.has(session.id)) await closeSession(tx, session, actor);
  for (const grant of await listOpenGrants(tx, tx.at)) {
    const { created_by, credential, created_with = credential.id } = grant;
    if (isRemoved(created_by) || isLineageEnded(created_with, credential.id))
      await endGrant(tx, grant, caller ?? POLICY_IDENTITY);
  }
  for (const approval of await tx.approvals.listPendingWithVotes()) {
    const endedVotes: Vote[] = [];
    for (const vote of approval.votes) {
      const hasEnded = isLineageEnded(await findRootCredentialId(tx, vote), vote.credential.id);
      if (hasEnded || isRemoved(vote.member)) endedVotes.push(vote);
    }
    await withdrawVotes(tx, approval, endedVotes);
  }
}

/**
 * An admin's token would carry on its creator's authority, and a session has no reason to make a token. Any other token
 * belongs to its member, so that rotating an admin's credential does not lock out every person and agent.
 */
const endsWithCreator = ({ members }: Directory, { member, created_in_session }: Token): boolean =>
  created_in_session !== null || own(members, member)?.role === 'admin';

/** It passes through credentials that have already ended, so that revoking one in a chain hides none of the others. */
function addDescendants(ids: Set<string>, credentials: (Lineage & { id: string })[]): void {
  const childrenByToken = Map.groupBy(credentials, ({ created_with }) => created_with);
  const childrenBySession = Map.groupBy(credentials, ({ created_in_session }) => created_in_session);
  // A Set's iterator also visits the ids that are added during the loop.
  for (const id of ids)
    for (const child of [...(childrenByToken.get(id) ?? []), ...(childrenBySession.get(id) ?? [])]) ids.add(child.id);
}

/** Ends one session and nothing that it made, as a sign-out does. */
export async function closeSession(tx: Transaction, { id, member }: Session, actor: string | null): Promise<void> {
  await tx.sessions.change(id, { ended_at: tx.at, suspended_at: null });
  tx.emit('session.ended', { actor }, { session_id: id, member });
}
