import { ApplicationFailure, rootCause, scheduleActivity, TimeoutFailure, workflowInfo } from '@temporalio/workflow';
import type { ActivityCall, ActivityEnding } from '../core/config/functions.ts';

/** Calls one of a team's own activities, once. Whether to try again is the caller's decision, never Temporal's. */
export async function teamActivity(call: ActivityCall): Promise<ActivityEnding> {
  // If Tollgate was down since it started this, a person may have been asked about the call by now.
  if (Date.now() - workflowInfo().startTime.getTime() > call.start_within_ms) return { ended: 'untaken' };
  try {
    const result = await scheduleActivity(call.name, call.args, {
      taskQueue: call.task_queue,
      summary: `Call the tool ${call.name}`,
      activityId: call.idempotency_key,
      scheduleToStartTimeout: call.start_within_ms,
      // The caller cancels this at its own time-out, which is a day at most.
      startToCloseTimeout: '25h',
      cancellationType: 'TRY_CANCEL',
      retry: { maximumAttempts: 1 },
    });
    return { ended: 'done', result };
  } catch (error) {
    const { cause } = error as Error;
    // Temporal records a start before it hands a task to a worker, so this time-out proves that none has it.
    if (cause instanceof TimeoutFailure && cause.timeoutType === 'SCHEDULE_TO_START') return { ended: 'untaken' };
    if (cause instanceof ApplicationFailure)
      return { ended: 'failed', message: cause.message, type: cause.type ?? undefined };
    return { ended: 'failed', message: rootCause(error) ?? 'The activity failed.' };
  }
}
