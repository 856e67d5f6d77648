import { notFound } from '../../core/errors.ts';
import { hashOf } from '../../core/json.ts';
import { POLICY, requireAdmin, requireCapability } from '../../core/members/roles.ts';
import type { Page } from '../../core/pages.ts';
import { matchTriggers } from '../../core/triggers/ids.ts';
import { correctDueTime, firings, isSchedule, nextFiring } from '../../core/triggers/schedule.ts';
import type {
  Firing,
  SavedTrigger,
  Schedule,
  TriggerQuery,
  TriggerRef,
  TriggerState,
} from '../../core/triggers/schema.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';

const FIRINGS_SHOWN = 3;

const timingOf = ({ cron, timezone, every }: Schedule): string => hashOf({ cron, timezone, every });

const firstDue = (definition: Schedule, paused_by: string | null, now: number): number | null =>
  paused_by === null && isSchedule(definition) ? nextFiring(definition, now) : null;

/** Makes a new version's triggers the ones that fire. Each keeps the pause and history of the one that it matches. */
export async function adoptTriggers(tx: Transaction, automation: string, version: number): Promise<void> {
  const saved = await tx.automations.find(automation, version);
  const before = await tx.triggers.matching({ automation });
  const { triggers = [] } = saved?.definition ?? {};
  if (!saved || before.length + triggers.length === 0) return;

  const after = matchTriggers(before, triggers).map(({ id, definition, previous, paused_by }): TriggerState => {
    const { last = null, last_run_id = null } = previous ?? {};
    const keepsTime = previous?.paused_by === paused_by && timingOf(previous.definition) === timingOf(definition);
    const due_at = keepsTime ? previous.due_at : firstDue(definition, paused_by, tx.now);
    return { automation, id, version, owner: saved.created_by, definition, paused_by, last, last_run_id, due_at };
  });
  await tx.triggers.removeAll(automation);
  await tx.triggers.save(...after);
  if ([...before, ...after].some(({ due_at }) => due_at !== null)) tx.send({ kind: 'schedule', automation });
}

/** Firings before `due_at` have been made already, even if the clock has been set back since. */
const listNextFirings = (schedule: Schedule, due_at: number, now: number): Firing[] =>
  firings(schedule, Math.max(now, correctDueTime(schedule, due_at, now) - 1), FIRINGS_SHOWN);

const present = ({ due_at, last_run_id, ...trigger }: TriggerState): SavedTrigger => ({
  ...trigger,
  next: due_at === null ? [] : listNextFirings(trigger.definition, due_at, Date.now()),
});

export async function listTriggers(tenant: Tenant, caller: Caller, query: TriggerQuery): Promise<Page<SavedTrigger>> {
  requireCapability(tenant.config, caller, 'read');
  const page = await tenant.store.read.triggers.list(query);
  return { ...page, items: page.items.map(present) };
}

async function findTrigger(from: Queries, ref: TriggerRef): Promise<TriggerState> {
  const trigger = await from.triggers.find(ref);
  if (!trigger) throw notFound('trigger', `${ref.id} in ${ref.automation}`);
  return trigger;
}

/** `paused_by` is a member, `POLICY` for a suspension after a restore, or null to resume. */
export async function setTriggerPause(tx: Transaction, trigger: TriggerState, paused_by: string | null): Promise<void> {
  const { automation, definition } = trigger;
  await tx.triggers.save({ ...trigger, paused_by, due_at: firstDue(definition, paused_by, tx.now) });
  if (isSchedule(definition)) tx.send({ kind: 'schedule', automation });
}

/** What falls due during a pause is not made up for. */
export async function controlTrigger(
  { config, store }: Tenant,
  caller: Caller,
  ref: TriggerRef,
  action: 'pause' | 'resume',
): Promise<SavedTrigger> {
  requireCapability(config, caller, 'run.control');
  await store.write((tx) =>
    once(tx, caller, async () => {
      const trigger = await findTrigger(tx, ref);
      const { automation, id } = trigger;
      const paused_by = action === 'pause' ? caller.member : null;
      // A member's pause replaces a suspension, so that no later confirmation resumes the trigger.
      const isSuspended = trigger.paused_by === POLICY;
      if (isSuspended && action === 'resume') requireAdmin(caller, 'resume a trigger that a restore has suspended');
      if (!isSuspended && (paused_by === null) === (trigger.paused_by === null)) return id;
      await setTriggerPause(tx, trigger, paused_by);
      tx.emit(`trigger.${action}d`, { actor: caller.member }, { automation, trigger: id });
      return id;
    }),
  );
  return present(await findTrigger(store.read, ref));
}
