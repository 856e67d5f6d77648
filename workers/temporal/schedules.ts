import { ScheduleAlreadyRunning, ScheduleNotFoundError } from '@temporalio/client';
import type { ScheduleOptions } from '@temporalio/client';
import { messageOf } from '../../core/errors.ts';
import { hashOf } from '../../core/json.ts';
import type { Tenant } from '../../services/tenant.ts';
import { forgetDeliveries } from '../../services/triggers/receive.ts';
import { fireOverdue } from '../../services/triggers/schedules.ts';
import { specOf } from './schedule-spec.ts';

// A Temporal schedule only rings. The store says what is due, so one that is stale or left over starts nothing wrong.

const prefixOf = ({ store }: Tenant, automation?: string): string =>
  `${store.tenant_id}/trigger/${automation === undefined ? '' : `${automation}/`}`;

async function wantedSchedules(tenant: Tenant, of?: string): Promise<ScheduleOptions[]> {
  const taskQueue = tenant.temporal().task_queue;
  const { tenant_id } = tenant.store;
  return (await tenant.store.read.triggers.scheduled(of)).map(({ automation, id, definition }) => {
    const spec = specOf(definition, Date.now());
    return {
      scheduleId: prefixOf(tenant, automation) + id,
      spec,
      action: { type: 'startWorkflow', workflowType: 'trigger', taskQueue, args: [{ tenant_id, automation, id }] },
      // One ring deals with all that is due, and `catch_up` is applied there, so Temporal need not make up for any.
      policies: { overlap: 'BUFFER_ONE', catchupWindow: '1m' },
      state: { note: hashOf([spec, taskQueue]) },
    };
  });
}

async function put({ temporal }: Tenant, options: ScheduleOptions): Promise<void> {
  const { schedule } = temporal().client;
  try {
    await schedule.create(options);
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await schedule.getHandle(options.scheduleId).update(() => ({ ...options, state: { ...options.state } }));
  }
}

/** Deletes the schedules that are no longer wanted, and gives the notes of the others. Temporal's list may lag. */
async function prune(tenant: Tenant, automation?: string): Promise<Map<string, string | undefined>> {
  const { schedule } = tenant.temporal().client;
  const notes = new Map<string, string | undefined>();
  for await (const { scheduleId, state } of schedule.list())
    if (scheduleId.startsWith(prefixOf(tenant, automation)))
      notes.set(scheduleId, state.paused ? 'paused' : state.note);
  // Read after the list, so that a schedule made meanwhile is not taken for a leftover.
  const wanted = (await tenant.store.read.triggers.scheduled(automation)).map(
    (one) => prefixOf(tenant, one.automation) + one.id,
  );
  for (const id of [...notes.keys()].filter((one) => !wanted.includes(one))) {
    await schedule
      .getHandle(id)
      .delete()
      .catch((error: unknown) => {
        if (!(error instanceof ScheduleNotFoundError)) throw error;
      });
  }
  return notes;
}

/** Makes Temporal's schedules match an automation's latest version. */
export async function syncSchedules(tenant: Tenant, automation: string): Promise<void> {
  await prune(tenant, automation);
  // Two saves may be synced at once. Whichever finishes last has seen the later one.
  for (let done: string | undefined; ;) {
    const wanted = await wantedSchedules(tenant, automation);
    if (hashOf(wanted) === done) return;
    for (const options of wanted) await put(tenant, options);
    done = hashOf(wanted);
  }
}

/** The triggers' upkeep: fires what was not rung, puts back schedules that Temporal has lost, and forgets what is old. */
export async function reviveSchedules(tenant: Tenant): Promise<void> {
  await fireOverdue(tenant);
  await forgetDeliveries(tenant);
  try {
    const notes = await prune(tenant);
    for (const options of await wantedSchedules(tenant))
      if (notes.get(options.scheduleId) !== options.state?.note) await put(tenant, options);
  } catch (error) {
    tenant.log.warn(`Temporal's schedules could not be checked, and will be again: ${messageOf(error)}`);
  }
}
