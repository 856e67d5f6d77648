import { invalid } from '../../core/errors.ts';
import { describeHolder } from '../../core/grants/wording.ts';
import { POLICY, requireAdmin } from '../../core/members/roles.ts';
import type { Confirmation, SuspendedItem } from '../../core/members/suspension.ts';
import type { Page } from '../../core/pages.ts';
import { timestamp } from '../../core/time.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';
import { listOpenGrants } from '../grants/manage.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { setTriggerPause } from '../triggers/manage.ts';

/** Something that is in force in the store, and that may have been revoked, spent or paused after a backup. */
interface Suspendable {
  item: SuspendedItem;
  isSuspended: boolean;
  /** Null lifts the suspension. */
  setSuspendedAt: (tx: Transaction, suspended_at: string | null) => Promise<void>;
}

async function* listSuspendables(queries: Queries, at: string): AsyncGenerator<Suspendable> {
  for (const { id, member, created_by, created_at, ...token } of await queries.tokens.listAll()) {
    if (token.revoked_at !== null) continue;
    yield {
      item: { kind: 'token', id, member, description: `Made by ${created_by}`, created_at },
      isSuspended: token.suspended_at !== null,
      setSuspendedAt: (tx, suspended_at) => tx.tokens.change(id, { suspended_at }),
    };
  }
  for (const { id, member, created_by, created_at, ...session } of await queries.sessions.listAll()) {
    if (session.ended_at !== null || session.expires_at <= at) continue;
    const kind = session.started_at === null ? 'link' : 'session';
    yield {
      item: { kind, id, member, description: `Made by ${created_by}, until ${session.expires_at}`, created_at },
      isSuspended: session.suspended_at !== null,
      setSuspendedAt: (tx, suspended_at) => tx.sessions.change(id, { suspended_at }),
    };
  }
  for (const grant of await listOpenGrants(queries, at)) {
    const { id, tool, uses, max_uses, created_by: member, created_at } = grant;
    const description = `${tool} for ${describeHolder(grant)}; ${uses} of ${max_uses} uses at the backup`;
    yield {
      item: { kind: 'grant', id, member, description, created_at },
      isSuspended: grant.suspended_at !== undefined,
      setSuspendedAt: (tx, suspended_at) => tx.grants.save({ ...grant, suspended_at: suspended_at ?? undefined }),
    };
  }
  for (const trigger of await queries.triggers.matching({})) {
    const { automation, id, version, owner: member, paused_by } = trigger;
    if (paused_by !== null && paused_by !== POLICY) continue;
    const description = `Starts version ${version} of ${automation}`;
    yield {
      item: { kind: 'trigger', id: `trigger:${automation}/${id}`, member, description, created_at: null },
      isSuspended: paused_by === POLICY,
      setSuspendedAt: (tx, suspended_at) => setTriggerPause(tx, trigger, suspended_at === null ? null : POLICY),
    };
  }
  for (const [server, { login }] of await queries.mcpLogins.all()) {
    // A login with client credentials comes from the config, and would be made again at the next call.
    if (!login?.tokens || login.by === null) continue;
    yield {
      item: {
        kind: 'mcp_login',
        id: `mcp:${server}`,
        member: login.by,
        description: `Login to ${server}`,
        created_at: login.at,
      },
      isSuspended: login.suspended_at !== undefined,
      setSuspendedAt: (tx, suspended_at) =>
        tx.mcpLogins.change(server, { login: { ...login, suspended_at: suspended_at ?? undefined } }),
    };
  }
}

/** A restored store does not know what was revoked after its backup, so nothing in it is trusted until it is confirmed. */
export async function suspendRestoredItems(tx: Transaction): Promise<void> {
  const suspendables = await Array.fromAsync(listSuspendables(tx, tx.at));
  for (const { setSuspendedAt } of suspendables) await setSuspendedAt(tx, tx.at);
  for (const [server, { pending }] of await tx.mcpLogins.all())
    if (pending) await tx.mcpLogins.change(server, { pending: undefined });
  tx.emit('storage.suspended', {}, { count: suspendables.length });
}

export async function listSuspendedItems({ store }: Tenant, caller: Caller): Promise<Page<SuspendedItem>> {
  requireAdmin(caller, 'list what a restore has suspended');
  const suspendables = await Array.fromAsync(listSuspendables(store.read, timestamp(Date.now())));
  return { items: suspendables.filter(({ isSuspended }) => isSuspended).map(({ item }) => item), next_cursor: null };
}

/** Returns the items whose suspension it lifted. An item that is already in force is no error, so it is safe to repeat. */
export function confirmSuspendedItems(
  { store }: Tenant,
  caller: Caller,
  { ids }: Confirmation,
): Promise<Page<SuspendedItem>> {
  requireAdmin(caller, 'confirm what a restore has suspended');
  return store.write(async (tx) => {
    const suspendables = await Array.fromAsync(listSuspendables(tx, tx.at));
    const knownIds = new Set(suspendables.map(({ item }) => item.id));
    const problems = (ids ?? []).flatMap((id, index) =>
      knownIds.has(id) ? [] : { path: ['ids', index], message: `${id} does not exist, or has ended.` },
    );
    if (problems.length > 0) throw invalid('The confirmation', problems);

    const selectedIds = ids ? new Set(ids) : knownIds;
    const confirmed = suspendables.filter(({ item, isSuspended }) => isSuspended && selectedIds.has(item.id));
    for (const { item, setSuspendedAt } of confirmed) {
      await setSuspendedAt(tx, null);
      tx.emit('storage.confirmed', { actor: caller.member }, { kind: item.kind, id: item.id });
    }
    return { items: confirmed.map(({ item }) => item), next_cursor: null };
  });
}
