import { Refusal } from '../../core/errors.ts';
import { givenToken, keptToken } from '../../workers/config/admin-token.ts';
import { connect } from '../connection.ts';
import { printList, wholeList } from '../lists.ts';
import { print } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

export async function create(options: GlobalOptions, member: string): Promise<void> {
  const made = await (await connect(options)).tokens.create(member);
  print(options, made, () => [made.token]);
}

export async function list(options: GlobalOptions): Promise<void> {
  const client = await connect(options);
  printList(options, await wholeList((cursor) => client.tokens.list({ cursor })), {
    TOKEN: (token) => token.id,
    MEMBER: (token) => token.member,
    BY: (token) => token.created_by,
    WITH: (token) => token.created_in_session ?? token.created_with,
    MADE: (token) => token.created_at,
    REVOKED: (token) => token.revoked_at ?? (token.suspended_at && 'suspended'),
  });
}

export async function revoke(options: GlobalOptions, id: string): Promise<void> {
  const token = await (await connect(options)).tokens.revoke(id);
  print(options, token, () => [`${token.id} of ${token.member} is revoked.`]);
}

export async function show(options: GlobalOptions): Promise<void> {
  const found = (await givenToken()) ?? (await keptToken());
  if (!found) throw new Refusal('not_found', 'There is no token yet. `tollgate serve` makes one.');
  print(options, found, () => [found.token]);
}
