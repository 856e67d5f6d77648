import type { Vote } from '../../core/approvals/schema.ts';
import { Refusal } from '../../core/errors.ts';
import type { Lineage } from '../../core/members/roles.ts';
import type { Queries } from '../../store/transaction.ts';
import type { Caller } from '../tenant.ts';

export const isSessionId = (id: string): boolean => id.startsWith('ses_');

/** What to store with anything that `caller` creates, so that it ends with the caller's credential. */
export const getLineage = ({ credential, root_credential_id = credential.id }: Caller) =>
  ({
    created_with: root_credential_id,
    created_in_session: isSessionId(credential.id) ? credential.id : null,
  }) satisfies Lineage;

/** The token behind a vote. A vote from an earlier release has no `created_with`, so its session is looked up. */
export const findRootCredentialId = async (queries: Queries, { credential, created_with }: Vote): Promise<string> =>
  created_with ?? (await queries.sessions.find('id', credential.id))?.created_with ?? credential.id;

/**
 * Call it in the transaction that creates a token, link, grant or vote. A revocation that commits after the request was
 * authenticated would otherwise miss what the request creates.
 */
export async function requireActiveCredential(queries: Queries, caller: Caller): Promise<void> {
  const { id } = caller.credential;
  const hasEnded = isSessionId(id)
    ? (await queries.sessions.find('id', id))?.ended_at
    : id.startsWith('tok_') && (await queries.tokens.find('id', id))?.revoked_at;
  if (hasEnded) throw new Refusal('unauthenticated', `The credential ${id} was revoked during this request.`);
}
