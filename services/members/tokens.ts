import { invalid, notFound, Refusal } from '../../core/errors.ts';
import { own, sha256 } from '../../core/json.ts';
import { requireAdmin } from '../../core/members/roles.ts';
import type { Token } from '../../core/members/roles.ts';
import { newId } from '../../core/names.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import { unknownName } from '../../core/problems.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { getLineage, requireActiveCredential } from './lineage.ts';
import { revokeCredentials } from './revocation.ts';
import { secretsFor } from './secrets.ts';

export async function createToken(
  { store, config }: Tenant,
  caller: Caller,
  member: string,
): Promise<Token & { token: string }> {
  requireAdmin(caller, 'make tokens');
  if (!own(config.members, member)) {
    throw invalid('The request', [unknownName('member', member, Object.keys(config.members), ['member'])]);
  }
  const { repeater, secretOf } = secretsFor(caller, 'tg_');

  return store.write(async (tx) => {
    await requireActiveCredential(tx, caller);
    const id = await once(tx, repeater, async () => {
      const token = {
        id: newId('tok', tx.now),
        member,
        created_by: caller.member,
        ...getLineage(caller),
        created_at: tx.at,
        revoked_at: null,
        suspended_at: null,
      };
      const position = tx.emit('token.created', { actor: caller.member }, { token_id: token.id, member });
      await tx.tokens.add(token, sha256(secretOf(token.id)), position);
      return token.id;
    });
    const made = await tx.tokens.find('hash', sha256(secretOf(id)));
    if (!made)
      throw new Refusal('conflict', `This Idempotency-Key made ${id} under another credential. Use a new key.`);
    return { ...made, token: secretOf(id) };
  });
}

export function listTokens({ store }: Tenant, caller: Caller, query: PageQuery): Promise<Page<Token>> {
  requireAdmin(caller, 'list tokens');
  return store.read.tokens.list(query);
}

export function revokeToken({ config, store }: Tenant, caller: Caller, id: string): Promise<Token> {
  requireAdmin(caller, 'revoke tokens');
  return store.write(async (tx) => {
    const token = await tx.tokens.find('id', id);
    if (!token) throw notFound('token', id);
    await revokeCredentials(tx, config, { credential_ids: [id], caller });
    return { ...token, revoked_at: token.revoked_at ?? tx.at, suspended_at: null };
  });
}
