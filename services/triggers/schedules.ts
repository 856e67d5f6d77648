import { isUnderWay } from '../../core/runs/state.ts';
import { milliseconds, timestamp } from '../../core/time.ts';
import { correctDueTime, latestFiring, nextFiring } from '../../core/triggers/schedule.ts';
import type { TriggerRef, TriggerState } from '../../core/triggers/schema.ts';
import { localTime } from '../../core/triggers/zones.ts';
import type { Transaction } from '../../store/transaction.ts';
import { compiledVersion } from '../automations/versions.ts';
import type { Tenant } from '../tenant.ts';
import { fire, skip } from './fire.ts';

const DEFAULT_CATCH_UP = '1h';

/**
 * Deals with whatever a schedule has due. `due_at` moves in the commit that starts the run, so this is safe to
 * call twice, early or late. If nothing was due, it gives the time until something is.
 */
export function fireSchedule(tenant: Tenant, ref: TriggerRef): Promise<number | null> {
  return tenant.store.write(async (tx) => {
    const trigger = await tx.triggers.find(ref);
    if (!trigger || trigger.due_at === null) return null;
    if (trigger.due_at > tx.now) {
      const due_at = correctDueTime(trigger.definition, trigger.due_at, tx.now);
      if (due_at !== trigger.due_at) await tx.triggers.save({ ...trigger, due_at });
      return due_at - tx.now;
    }
    await fireLatest(tenant, tx, trigger, trigger.due_at);
    return null;
  });
}

/** An outage is followed by one run, not by one for each firing that it swallowed. */
async function fireLatest(tenant: Tenant, tx: Transaction, before: TriggerState, due_at: number): Promise<unknown> {
  const { id, definition } = before;
  const { catch_up = DEFAULT_CATCH_UP, timezone = 'UTC' } = definition;
  const trigger = { ...before, due_at: nextFiring(definition, tx.now) };
  const latest = latestFiring(definition, due_at, tx.now);
  const [first, scheduled_at] = [timestamp(due_at), timestamp(latest)];
  const isTooLate = tx.now - latest > milliseconds(catch_up);
  if (isTooLate || latest > due_at) {
    const until = isTooLate ? tx.at : scheduled_at;
    const detail = `Nothing fired from ${first} until ${until}: Tollgate was not running, or had fallen behind.`;
    await skip(tx, { trigger, cause: { scheduled_at: first, until } }, 'missed', detail);
  }
  if (isTooLate) return;

  const occasion = { trigger, cause: { scheduled_at } };
  const earlier = await overlapped(tenant, tx, trigger);
  if (earlier) return skip(tx, occasion, 'overlap', `${earlier}, which it started last, has not ended.`, earlier);
  return fire(tenant, tx, occasion, { trigger: { id, scheduled_at, local_time: localTime(timezone, latest) } });
}

async function overlapped(tenant: Tenant, tx: Transaction, trigger: TriggerState): Promise<string | undefined> {
  const { automation, version, definition, last_run_id } = trigger;
  const { concurrency } = (await compiledVersion(tenant, automation, version, tx)).definition;
  const { overlap = concurrency ? 'allow' : 'skip' } = definition;
  const last = overlap === 'skip' && last_run_id !== null ? await tx.runs.find(last_run_id) : undefined;
  return last && isUnderWay(last.status) ? last.id : undefined;
}

/** For firings that Temporal did not announce, because it was down or had lost the schedule, or the clock was set back. */
export async function fireOverdue(tenant: Tenant): Promise<void> {
  const now = Date.now();
  const overdue = (await tenant.store.read.triggers.scheduled()).filter(
    ({ definition, due_at }) => due_at !== null && (due_at <= now || correctDueTime(definition, due_at, now) < due_at),
  );
  await Promise.all(overdue.map((trigger) => fireSchedule(tenant, trigger)));
}
