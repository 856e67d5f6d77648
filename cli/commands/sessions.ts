import { connect } from '../connection.ts';
import { printList, wholeList } from '../lists.ts';
import { print } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

export async function login(options: GlobalOptions, member?: string): Promise<void> {
  const link = await (await connect(options)).sessions.link(member);
  print(options, link, () => [link.url]);
}

export async function list(options: GlobalOptions): Promise<void> {
  const client = await connect(options);
  printList(options, await wholeList((cursor) => client.sessions.list({ cursor })), {
    SESSION: (one) => one.id,
    MEMBER: (one) => one.member,
    'LINK BY': (one) => one.created_by,
    'SIGNED IN': (one) => one.started_at ?? 'not yet',
    EXPIRES: (one) => (one.suspended_at ? `${one.expires_at} (suspended)` : one.expires_at),
  });
}

export async function logout(options: GlobalOptions, id: string): Promise<void> {
  const session = await (await connect(options)).sessions.end(id);
  print(options, session, () => [`${session.id} of ${session.member} has ended.`]);
}
