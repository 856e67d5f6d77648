import { eventMatcher } from '../../core/audit/events.ts';
import type { Event, EventFilter, EventQuery, StreamQuery } from '../../core/audit/events.ts';
import { Refusal } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { toPage } from '../../core/pages.ts';
import type { Page } from '../../core/pages.ts';
import type { Store } from '../../store/store.ts';
import { visibleGoal } from '../goals/access.ts';
import { ownOnly, visibleRun } from '../members/access.ts';
import { oldestCursor, requireRetained } from '../storage/cursors.ts';
import type { Caller, Tenant } from '../tenant.ts';

const QUIET_MS = 5000;

async function authorise(tenant: Tenant, caller: Caller, { run_id, goal_id }: EventFilter): Promise<void> {
  if (!ownOnly(tenant, caller).requested_by) return;
  if (goal_id) await visibleGoal(tenant, caller, goal_id);
  else if (run_id) await visibleRun(tenant, caller, run_id);
  else
    throw new Refusal(
      'forbidden',
      `${caller.member} may read only the events of what they started. Give its run_id or goal_id.`,
    );
}

export async function listEvents(
  tenant: Tenant,
  caller: Caller,
  { limit, cursor, ...filter }: EventQuery,
): Promise<Page<Event>> {
  await authorise(tenant, caller, filter);
  const { read } = tenant.store;
  const after = cursor === undefined ? await oldestCursor(read, filter) : Number(cursor);
  const events = await read.events.list(filter, after, limit + 1);
  if (cursor !== undefined) await requireRetained(read, filter, after);
  return toPage(events, limit, ({ seq }) => seq);
}

export interface EventStream {
  /** The cursor from which it starts. */
  from: number;
  /** A batch is empty after a quiet spell. */
  batches: AsyncGenerator<Event[]>;
}

export async function followEvents(
  tenant: Tenant,
  caller: Caller,
  { cursor, ...filter }: StreamQuery,
  signal: AbortSignal,
): Promise<EventStream> {
  await authorise(tenant, caller, filter);
  const { read } = tenant.store;
  const head = await read.events.head();
  const from = cursor !== undefined ? Number(cursor) : filter.since ? await oldestCursor(read, filter) : head;
  if (from > head)
    throw new Refusal(
      'gone',
      `Cursor ${from} is past the last event, ${head}. It is another store’s, or this one was restored.`,
    );
  await requireRetained(read, filter, from);
  async function* batches(): AsyncGenerator<Event[]> {
    for await (const events of eventsAfter(tenant.store, from, filter, signal)) {
      // Members reload, so the caller may have lost `read` since the stream began.
      await authorise(tenant, caller, filter);
      yield events;
    }
  }
  return { from, batches: batches() };
}

/** Whoever calls this has authorised it. */
export async function* eventsAfter(
  { feed, read }: Store,
  from: number,
  filter: EventFilter,
  signal: AbortSignal,
): AsyncGenerator<Event[]> {
  const matches = eventMatcher(filter);
  let seq = from;
  let trustFeed = false;
  let keepsUp = false;
  let lastYield = performance.now();
  while (!signal.aborted) {
    const { version } = feed;
    let events: Event[] | undefined = trustFeed ? feed.after(seq) : undefined;
    if (keepsUp) events ??= await feed.load(seq, (limit) => read.events.list({}, seq, limit));
    let behind = false;
    if (events) {
      seq = events.at(-1)?.seq ?? seq;
      events = events.filter(matches);
    } else {
      const head = await read.events.head();
      events = await read.events.list(filter, seq, LIMITS.page_items);
      await requireRetained(read, filter, seq);
      behind = events.length === LIMITS.page_items;
      seq = Math.max(events.at(-1)?.seq ?? seq, behind ? 0 : head);
    }
    if (events.length > 0 || performance.now() - lastYield >= QUIET_MS) {
      yield events;
      lastYield = performance.now();
    }
    keepsUp = !behind;
    // After a quiet spell the store is asked, in case another process's notice was lost.
    trustFeed = behind || (await feed.changed(version, QUIET_MS, signal));
  }
}
