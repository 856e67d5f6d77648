import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  ApplicationFailure,
  continueAsNew,
  executeChild,
  getExternalWorkflowHandle,
  patched,
  proxyLocalActivities,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import type { GoalActivities } from '../activities/goals.ts';
import type { GoalReport } from '../core/workflow-reports.ts';
import { GOAL_FAILED, RUN_FAILED } from '../core/workflows.ts';
import type { Label, WorkflowRef } from '../core/workflows.ts';
import { childLabels, showStatus } from './labels.ts';
import { adoptSignal } from './run.ts';
import { StatusTracker } from './status.ts';
import { PATIENT as retry, Wakes } from './wakes.ts';

const { advanceGoal } = proxyLocalActivities<GoalActivities>({ startToCloseTimeout: '2m', retry });

/** About twenty hops. A short history is quick to replay, so a late hop costs what an early one does. */
const HISTORY_EVENTS = 250;

/** One goal: move on if it can, then sleep until its run ends, a person acts or a timer is due. */
export async function goal(ref: WorkflowRef): Promise<{ status: string }> {
  const children = new Set<string>();
  const wakes = new Wakes();
  const tracker = new StatusTracker('active');

  async function watchRun(id: string, label?: Label): Promise<void> {
    children.add(id);
    let isAdopted = false;
    try {
      // A run must see its writes out, whatever happens to this workflow.
      await executeChild('run', {
        workflowId: id,
        args: [{ ...ref, id }],
        parentClosePolicy: 'ABANDON',
        workflowTaskTimeout: workflowInfo().taskTimeoutMs,
        ...childLabels(label),
      });
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError && patched('adopt-open-run'))
        isAdopted = await adoptRun(id);
      else if (!isRunFailure(error)) await sleep('5s', { summary: `Wait before restarting the workflow of ${id}` });
    }
    children.delete(id);
    if (!isAdopted) wakes.ring();
  }

  for (;;) {
    const summary = tracker.describeAdvance('goal', wakes.hasDecision);
    wakes.look();
    const report = await advanceGoal.executeWithOptions({ summary }, [ref]);
    const { done, run_id, wake_in_ms, label, run_label } = report;
    tracker.update(report);
    showStatus(label);
    if (done && !wakes.isWoken) return finishGoal(ref, report);
    const { historyLength, continueAsNewSuggested } = workflowInfo();
    if (continueAsNewSuggested || (children.size === 0 && historyLength > HISTORY_EVENTS))
      await continueAsNew<typeof goal>(ref);

    if (run_id !== null && !children.has(run_id)) void watchRun(run_id, run_label);
    await wakes.sleep(wake_in_ms, tracker.describeWait());
  }
}

/** Asks a run's workflow, which an earlier execution of this one started, to signal its end. False if it has closed. */
const adoptRun = (id: string): Promise<boolean> =>
  getExternalWorkflowHandle(id)
    .signal(adoptSignal)
    .then(
      () => true,
      () => false,
    );

/** Whether a child closed because its run failed, and not because someone terminated or cancelled the workflow. */
const isRunFailure = (error: unknown): boolean =>
  error instanceof Error && error.cause instanceof ApplicationFailure && error.cause.type === RUN_FAILED;

function finishGoal({ id }: WorkflowRef, { status, node }: GoalReport): { status: string } {
  if (status !== 'failed') return { status };
  const message = `${id} failed at node ${node ?? ''}. Its reason is in Tollgate.`;
  throw ApplicationFailure.nonRetryable(message, GOAL_FAILED, { status, node });
}
