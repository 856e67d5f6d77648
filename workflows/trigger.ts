import { proxyLocalActivities, sleep } from '@temporalio/workflow';
import type { TriggerActivities } from '../activities/triggers.ts';
import type { ScheduleRef } from '../core/triggers/schema.ts';
import { PATIENT as retry } from './wakes.ts';

const { fireSchedule } = proxyLocalActivities<TriggerActivities>({
  startToCloseTimeout: '2m',
  retry,
  summary: 'Start the run that is due',
});

/** How far Temporal's clock may be ahead of ours. */
const SKEW_MS = 60_000;

/** One ring of a schedule. It starts a run and does not wait for it, so a parked run holds up no later ring. */
export async function trigger(ref: ScheduleRef): Promise<void> {
  const early_ms = await fireSchedule(ref);
  if (early_ms === null || early_ms > SKEW_MS) return;
  await sleep(early_ms, { summary: 'Wait until the firing is due by the worker’s clock' });
  await fireSchedule(ref);
}
