import {
  ApplicationFailure,
  continueAsNew,
  defineSignal,
  getExternalWorkflowHandle,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { RunActivities } from '../activities/runs.ts';
import type { RunReport } from '../core/workflow-reports.ts';
import { RUN_FAILED } from '../core/workflows.ts';
import type { WorkflowRef } from '../core/workflows.ts';
import { showStatus } from './labels.ts';
import { StatusTracker } from './status.ts';
import { PATIENT as retry, Wakes, wakeSignal } from './wakes.ts';

const { advance } = proxyLocalActivities<RunActivities>({ startToCloseTimeout: '2m', retry });
const { awaitCall } = proxyActivities<RunActivities>({ startToCloseTimeout: '25h', heartbeatTimeout: '6s', retry });

/** From a goal's workflow that did not start this one, and so gets no child event when it closes. */
export const adoptSignal = defineSignal('adopt');

/** A run has one watcher. Results that version 0.1.0 recorded list `calls`, and replay with a watcher for each. */
function listWatcherKeys({ calls, call_count }: RunReport & { calls?: { call_id: string }[] }): string[] {
  return calls?.map(({ call_id }) => call_id) ?? (call_count > 0 ? ['run'] : []);
}

/** One run: do what can be done, then sleep until a person decides, a slow call ends or a timer is due. */
export async function run(ref: WorkflowRef, isAdopted = false): Promise<{ status: string }> {
  const watchers = new Set<string>();
  const wakes = new Wakes();
  const tracker = new StatusTracker('running');
  setHandler(adoptSignal, () => void (isAdopted = true));

  async function watchCalls(key: string): Promise<void> {
    watchers.add(key);
    const summary = tracker.describeWait();
    await awaitCall.executeWithOptions({ summary }, [ref]);
    watchers.delete(key);
    wakes.ring();
  }

  for (;;) {
    const summary = tracker.describeAdvance('run', wakes.hasDecision);
    wakes.look();
    const report = await advance.executeWithOptions({ summary }, [ref]);
    tracker.update(report);
    showStatus(report.label);
    if (report.done && isAdopted) await wakeGoal();
    if (report.done && !wakes.isWoken) return finishRun(ref, report);
    // The store holds all of the run's state.
    if (workflowInfo().continueAsNewSuggested) await continueAsNew<typeof run>(ref, isAdopted);

    for (const key of listWatcherKeys(report)) if (!watchers.has(key)) void watchCalls(key);
    await wakes.sleep(report.wake_in_ms, tracker.describeWait());
  }
}

async function wakeGoal(): Promise<void> {
  const { parent } = workflowInfo();
  if (!parent) return;
  // If the goal's workflow is not running, its next execution reads the run's status from the store.
  await getExternalWorkflowHandle(parent.workflowId)
    .signal(wakeSignal)
    .catch(() => undefined);
}

function finishRun({ id }: WorkflowRef, { status, failed_step_id }: RunReport): { status: string } {
  if (status !== 'failed') return { status };
  const message = `${id} failed${failed_step_id ? ` at step ${failed_step_id}` : ''}. Its error is in Tollgate.`;
  throw ApplicationFailure.nonRetryable(message, RUN_FAILED, { status, step_id: failed_step_id });
}
