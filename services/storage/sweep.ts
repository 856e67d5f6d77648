import { setImmediate as breathe } from 'node:timers/promises';
import { requireAdmin } from '../../core/members/roles.ts';
import type { Sweep } from '../../core/retention/schema.ts';
import { cutoffFor } from '../../core/retention/settings.ts';
import { timestamp } from '../../core/time.ts';
import { checkpoint } from '../../store/checkpoint.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { forgetDeliveries } from '../triggers/receive.ts';
import { sweepFinished, sweepGrants, sweepKeys, sweepNotes } from './finished.ts';
import { BATCH, Sweeper } from './sweeper.ts';

/** Of the events that earlier sweeps have kept, and of the goals, a routine sweep looks again at so many, in turn. */
const REVISITED = 20_000;

export function sweepNow(tenant: Tenant, caller: Caller, signal: AbortSignal): Promise<Sweep> {
  requireAdmin(caller, 'sweep the store');
  return sweep(tenant, signal, Infinity);
}

/**
 * Removes what `retention` no longer keeps. It looks outside the tenant's lock, then removes a small batch inside it,
 * looking again at whatever may have changed. So any number of processes may sweep at once, and stop at any point.
 */
export async function sweep(tenant: Tenant, signal: AbortSignal, revisits = REVISITED): Promise<Sweep> {
  const { store, config } = tenant;
  const [keys, finished, notes, events] = (['idempotency_keys', 'finished', 'notes', 'events'] as const).map((what) =>
    cutoffFor(config.retention[what], Date.now()),
  );
  await store.write((tx) => tx.sessions.dropExpired(tx.at));
  await forgetDeliveries(tenant);

  const sweeper = await Sweeper.begin(store, signal);
  await sweepKeys(sweeper, keys, (finished ?? notes) !== undefined);
  if (finished !== undefined) {
    await sweepGrants(sweeper, timestamp(finished));
    await sweepFinished(sweeper, timestamp(finished));
  }
  if (notes !== undefined) await sweepNotes(sweeper, notes);
  if (events !== undefined) {
    // Removing work frees events anywhere in the log.
    const most = finished === undefined ? revisits : Infinity;
    await sweepSnapshots(sweeper, timestamp(events), config.retention.snapshots, most);
    await sweepEvents(sweeper, timestamp(events), most);
  }
  await checkpoint(store.backend);
  return sweeper.removed;
}

async function sweepSnapshots(sweeper: Sweeper, before: string, kept: number, most: number): Promise<void> {
  const { store, removed } = sweeper;
  const { retention } = store.read;
  let [seen, reached] = [0, ''];
  const from = most === Infinity ? '' : await retention.marks.get('goals_revisited');
  for await (const goal_ids of sweeper.walk('goals', from)) {
    for (const { goal_id, seq } of await retention.spareSnapshots(goal_ids, before, kept))
      removed.snapshots += await store.write((tx) => tx.retention.removeSnapshots(goal_id, seq));
    if ((seen += goal_ids.length) < most) continue;
    reached = goal_ids.at(-1) ?? '';
    break;
  }
  await store.write((tx) => tx.retention.marks.set('goals_revisited', reached));
}

/** Each finished run leaves its ending behind, so what has been kept grows without end. What is newly old does not. */
async function sweepEvents(sweeper: Sweeper, before: string, most: number): Promise<void> {
  const { store } = sweeper;
  const mark = async (name: 'swept' | 'events_revisited'): Promise<number> =>
    most === Infinity ? 0 : Number((await store.read.retention.marks.get(name)) ?? 0);
  const swept = await mark('swept');
  const revisited = await sweepRange(sweeper, before, { after: await mark('events_revisited'), last: swept, most });
  const reached = await sweepRange(sweeper, before, { after: swept, last: Infinity, most: Infinity });
  await store.write(async ({ retention: { marks } }) => {
    await marks.set('events_revisited', String(revisited.isDone ? 0 : revisited.after));
    await marks.set('swept', String(reached.after));
  });
}

/** Stops at the first young event, and says how far it came. */
async function sweepRange(
  { store, open, removed, signal }: Sweeper,
  before: string,
  { after, last, most }: Record<'after' | 'last' | 'most', number>,
): Promise<{ after: number; isDone: boolean }> {
  const { events, retention } = store.read;
  // The last event always stays: it is where a new stream begins.
  const through = Math.min(last, (await events.head()) - 1);
  for (let seen = 0; seen < most; seen += BATCH) {
    const next = await retention.times(after, BATCH);
    const young = next.findIndex(({ seq, at }) => at >= before || seq > through);
    const end = (young < 0 ? next : next.slice(0, young)).at(-1)?.seq;
    if (end === undefined) return { after, isDone: true };
    const spare = (await retention.spareEvents(after, end)).filter(({ approval_id = '' }) => !open.has(approval_id));
    if (spare.length > 0)
      removed.events += await store.write((tx) => tx.retention.removeEvents(spare.map(({ seq }) => seq)));
    after = await breathe(end, { signal });
  }
  return { after, isDone: false };
}
