import { continueAsNew, proxyActivities, proxyLocalActivities, workflowInfo } from '@temporalio/workflow';
import type { ApprovalActivities } from '../activities/approvals.ts';
import type { ApprovalReport } from '../core/workflow-reports.ts';
import type { WorkflowRef } from '../core/workflows.ts';
import { StatusTracker } from './status.ts';
import { PATIENT as retry, Wakes } from './wakes.ts';

const { keepTime } = proxyLocalActivities<ApprovalActivities>({ startToCloseTimeout: '2m', retry });
const { followUp } = proxyActivities<ApprovalActivities>({ startToCloseTimeout: '25h', heartbeatTimeout: '6s', retry });

/** Version 0.1.0 recorded `wake_in_ms` alone. */
const normalizeReport = (
  result: ApprovalReport | number | null,
): Partial<ApprovalReport> & Pick<ApprovalReport, 'wake_in_ms'> =>
  result === null || typeof result === 'number' ? { wake_in_ms: result } : result;

/** An approval that belongs to no run or goal: keep its time until it is settled, then act on its outcome. */
export async function approval(ref: WorkflowRef): Promise<{ status: string }> {
  const wakes = new Wakes();
  const tracker = new StatusTracker('pending');
  for (const stage of [keepTime, followUp]) {
    for (;;) {
      const summary =
        stage === keepTime
          ? tracker.describeAdvance('approval', wakes.hasDecision)
          : 'Send the call or callback that follows from the outcome';
      wakes.look();
      const report = normalizeReport(await stage.executeWithOptions({ summary }, [ref]));
      tracker.update(report);
      if (report.wake_in_ms === null) break;
      if (workflowInfo().continueAsNewSuggested) await continueAsNew<typeof approval>(ref);
      await wakes.sleep(report.wake_in_ms, tracker.describeWait());
    }
  }
  return { status: tracker.current.status };
}
