import { notFound } from '../../core/errors.ts';
import { can } from '../../core/members/roles.ts';
import type { Page } from '../../core/pages.ts';
import { redactWait } from '../../core/visibility/redact.ts';
import type { Wait, WaitQuery, WaitState, WaitSummary } from '../../core/waits/wait.ts';
import type { Queries } from '../../store/transaction.ts';
import { ownOnly } from '../members/access.ts';
import { Visibility } from '../members/visibility.ts';
import type { Caller, Tenant } from '../tenant.ts';

export const presentWait = async (visibility: Visibility, { remind_every_ms, ...wait }: WaitState): Promise<Wait> =>
  (await visibility.mayReadWait(wait)) ? wait : redactWait(wait);

/** A member without `read` sees their own waits, and, if they may resolve them, everyone's conditions. */
function sightOf(tenant: Tenant, caller: Caller): Partial<Pick<Wait, 'requested_by' | 'kind'>> | undefined {
  const { requested_by } = ownOnly(tenant, caller);
  if (requested_by === undefined) return undefined;
  const resolves = can(tenant.config, caller.member, 'orchestration.resolve_wait');
  return { requested_by, ...(resolves && { kind: 'condition' }) };
}

export async function visibleWait(tenant: Tenant, caller: Caller, id: string, from: Queries): Promise<WaitState> {
  const [wait, sight] = [await from.waits.find(id), sightOf(tenant, caller)];
  if (wait && (!sight || wait.requested_by === sight.requested_by || wait.kind === sight.kind)) return wait;
  throw notFound('wait', id);
}

export async function getWait(tenant: Tenant, caller: Caller, id: string): Promise<Wait> {
  const { config, store } = tenant;
  return presentWait(new Visibility(config, store.read, caller), await visibleWait(tenant, caller, id, store.read));
}

export async function listWaits(tenant: Tenant, caller: Caller, query: WaitQuery): Promise<Page<WaitSummary>> {
  const { config, store } = tenant;
  const visibility = new Visibility(config, store.read, caller);

  /** A match on `key` would confirm a guess, so with that filter it skips the waits whose keys the caller may not read. */
  async function loadPage(limit: number, cursor: string | undefined): Promise<Page<WaitState>> {
    const items: WaitState[] = [];
    do {
      const filter = { ...query, cursor, limit: limit - items.length };
      const page = await store.read.waits.list(filter, sightOf(tenant, caller));
      for (const wait of page.items)
        if (query.key === undefined || (await visibility.mayReadWait(wait))) items.push(wait);
      cursor = page.next_cursor ?? undefined;
    } while (cursor !== undefined && items.length < limit);
    return { items, next_cursor: cursor ?? null };
  }

  const { items, next_cursor } = await loadPage(query.limit, query.cursor);
  // A cursor that leads only to hidden waits would confirm the guess too.
  const hasMore =
    next_cursor !== null && (query.key === undefined || (await loadPage(1, next_cursor)).items.length > 0);
  const waits = await Array.fromAsync(items, (wait) => presentWait(visibility, wait));
  return { items: waits.map(({ result, ...summary }) => summary), next_cursor: hasMore ? next_cursor : null };
}
