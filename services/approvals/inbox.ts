import type { Approval, ApprovalState, PendingQuery } from '../../core/approvals/schema.ts';
import { audienceOf, awaits } from '../../core/approvals/votes.ts';
import { notFound } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Page } from '../../core/pages.ts';
import { maySee, ownOnly } from '../members/access.ts';
import { Visibility } from '../members/visibility.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { findApproval } from './decide.ts';

/** Keeps a query below each database's limit on parameters. The rows of any further audience are read. */
const MOST_SKIPPED = 10_000;
const LEAST_BATCH = 100;

export async function getApproval(tenant: Tenant, caller: Caller, id: string): Promise<Approval> {
  const record = await findApproval(tenant.store.read, id);
  if (!maySee(tenant, caller, record.state)) throw notFound('approval', id);
  return new Visibility(tenant.config, tenant.store.read, caller).presentApproval(record);
}

/** Newest first. A page ends early once its arguments are large. */
export async function listPending(tenant: Tenant, caller: Caller, query: PendingQuery): Promise<Page<Approval>> {
  const { config, store } = tenant;
  const {
    org_id = config.tenant.org_id,
    workspace_id = config.tenant.workspace_id,
    source,
    run_id,
    goal_id,
    limit,
  } = query;
  if (org_id !== config.tenant.org_id || workspace_id !== config.tenant.workspace_id) {
    return { items: [], next_cursor: null };
  }
  const visibility = new Visibility(config, store.read, caller);
  const ids: string[] = [];
  let before = query.cursor === undefined ? undefined : Number(query.cursor);
  let bytes = 0;
  const page = async (next_cursor: string | null): Promise<Page<Approval>> => {
    const records = new Map((await store.read.approvals.findMany(ids)).map((record) => [record.state.id, record]));
    const pending = ids.flatMap((id) => records.get(id) ?? []).filter(({ state }) => state.status === 'pending');
    return { items: await Array.fromAsync(pending, (record) => visibility.presentApproval(record)), next_cursor };
  };

  const isWanted = (state: ApprovalState): boolean =>
    !query.mine || (state.source === (source ?? state.source) && awaits(config, state, caller.member));
  const filter = { source, run_id, goal_id, ...ownOnly(tenant, caller) };
  const batch = query.mine ? Math.max(limit + 1, LEAST_BATCH) : limit + 1;
  for (let except: string[] | undefined; ;) {
    const rows = await store.read.approvals.pending(filter, { before, limit: batch, except });
    for (const { state, position, size } of rows) {
      if (isWanted(state)) {
        if (ids.length === limit || bytes > LIMITS.value_bytes) return page(String(before));
        ids.push(state.id);
        bytes += size;
      }
      before = position;
    }
    if (rows.length < batch) return page(null);
    // Some wait for other people, and there may be very many more. A run or a goal has few enough to read them all.
    if (!run_id && !goal_id)
      except ??= (await store.read.approvals.samples())
        .filter((state) => !isWanted(state))
        .slice(0, MOST_SKIPPED)
        .map(audienceOf);
  }
}
