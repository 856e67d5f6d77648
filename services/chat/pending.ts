import { setImmediate } from 'node:timers/promises';
import type { Approval, ApprovalState } from '../../core/approvals/schema.ts';
import type { Destination } from '../../core/chat/posts.ts';
import { cardDestinations } from '../../core/chat/routing.ts';
import { listPending } from '../approvals/inbox.ts';
import { ownOnly } from '../members/access.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { getChatVisibility } from './audience.ts';

const BATCH_SIZE = 200;

/** Whether routing posts the content of `approval` to the shared chat `room`. */
export const isApprovalShownIn = async (
  { config, store }: Tenant,
  approval: ApprovalState,
  room: Destination,
): Promise<boolean> =>
  cardDestinations(config, approval, false).includes(room) &&
  getChatVisibility(config, store.read, room).mayReadApproval(approval);

/** The newest pending approvals that the caller sees. With `room`, only those whose content is posted there. */
export async function listPendingInChat(
  tenant: Tenant,
  caller: Caller,
  room: Destination | undefined,
  limit: number,
): Promise<{ items: Approval[]; hasMore: boolean }> {
  if (!room) {
    const { items, next_cursor } = await listPending(tenant, caller, { limit });
    return { items, hasMore: next_cursor !== null };
  }
  const { config, store } = tenant;
  const visibility = getChatVisibility(config, store.read, room);
  const items: Approval[] = [];
  for (let before: number | undefined; ;) {
    const rows = await store.read.approvals.pending(ownOnly(tenant, caller), { before, limit: BATCH_SIZE });
    for (const { state, position } of rows) {
      before = position;
      if (!(await isApprovalShownIn(tenant, state, room))) continue;
      if (items.length === limit) return { items, hasMore: true };
      items.push(await visibility.presentApproval({ state, args: null }));
    }
    if (rows.length < BATCH_SIZE) return { items, hasMore: false };
    // SQLite's queries do not yield to the event loop.
    await setImmediate();
  }
}
