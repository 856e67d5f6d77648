import type { ApprovalState } from '../../core/approvals/schema.ts';
import { isUnassignedAccount } from '../../core/chat/authority.ts';
import { hashOf, own } from '../../core/json.ts';
import type { Directory } from '../../core/members/roles.ts';
import { unreachableQuorum } from '../../core/policy/terms.ts';
import type { Queries } from '../../store/transaction.ts';
import { recount } from '../approvals/record.ts';
import type { Tenant } from '../tenant.ts';
import { alertAdmins } from './alert.ts';
import { revokeCredentials } from './revocation.ts';

const BATCH = 500;
const NAMED_IN_ALERT = 10;
const OUTDATED_CONFIG =
  'The store has applied newer `members` and `groups` than this config has. Members that it lacks are refused here, but keep their tokens, grants and votes. If the file is current, revoke those with `tollgate token revoke`.';

const hashRoster = ({ members, groups }: Directory): string => hashOf({ members, groups });

interface RosterSource {
  /** The modification time of the config file. */
  modified_at: number;
  /** The members and groups that this process served until now. Absent at its start. */
  previous?: Directory;
}

/**
 * Whether the store has applied newer members and groups than `digest`. A process that held the current ones and then
 * saw its file change has seen a real edit, even one that goes back to an earlier state.
 */
async function isOutdated(queries: Queries, digest: string, { modified_at, previous }: RosterSource): Promise<boolean> {
  const current = await queries.rosters.findCurrent();
  if (!current || current.digest === digest || (previous && hashRoster(previous) === current.digest)) return false;
  return modified_at < current.modified_at || queries.rosters.replaced.has(digest);
}

/**
 * Applies the config's members and groups to the store, so that a member who is removed and later added again gets back
 * no token, session, grant or vote. It is safe to repeat, and in several processes at once.
 */
export async function applyRoster(tenant: Tenant, source: RosterSource): Promise<void> {
  const { store, config, log } = tenant;
  const directory = { members: config.members, groups: config.groups };
  const digest = hashRoster(directory);
  const { previous } = source;
  const isAbsent = (member: string): boolean => !own(directory.members, member);

  if (await isOutdated(store.read, digest, source)) {
    log.warn(OUTDATED_CONFIG);
    // A member who is merely absent may have been added since. One whom this process saw go has been removed.
    const isRemoved = (member: string): boolean =>
      isAbsent(member) && own(previous?.members ?? {}, member) !== undefined;
    if (previous) await store.write((tx) => revokeCredentials(tx, directory, { isRemoved }));
    return;
  }

  // Also if the digest is current: a process with an older copy may have given a removed member a token since.
  const isUnassigned = (credential_id: string): boolean => isUnassignedAccount(directory, credential_id);
  await store.write((tx) => revokeCredentials(tx, directory, { isRemoved: isAbsent, isUnassigned }));
  if (!previous && (await store.read.rosters.findCurrent())?.digest === digest) return;
  const stranded: string[] = [];
  for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined;) {
    const page: { before: number; limit: number } = { before, limit: BATCH };
    before = await store.write(async (tx) => {
      const rows = await tx.approvals.pending({}, page);
      for (const { state } of rows) if (await recount(tx, directory, state)) stranded.push(lineFor(directory, state));
      return rows.length < BATCH ? undefined : rows.at(-1)?.position;
    });
  }
  await store.write(async (tx) => {
    const current = await tx.rosters.findCurrent();
    if (current?.digest === digest) return;
    if (current) await tx.rosters.replaced.add(current.digest);
    await tx.rosters.save({ digest, modified_at: Math.min(source.modified_at, tx.now) });
    if (stranded.length === 0) return;
    const text = [
      `After a change of members, ${stranded.length} pending approval(s) can no longer reach a quorum.`,
      ...stranded.slice(0, NAMED_IN_ALERT),
      'Add approvers in tollgate.yaml, or cancel what waits. Otherwise they expire.',
    ].join('\n');
    await alertAdmins(tenant, tx, { type: 'members.quorum_lost', data: { approvals: stranded.length }, text });
  });
}

const lineFor = (directory: Directory, { id, terms, requested_by }: ApprovalState): string =>
  `${id}: ${unreachableQuorum(directory, { ...terms, requested_by }) ?? ''}`;
