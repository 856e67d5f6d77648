import { defineQuery, setHandler } from '@temporalio/workflow';
import { describeBlockers } from '../core/workflow-reports.ts';
import type { WorkflowStatus } from '../core/workflow-reports.ts';

const statusQuery = defineQuery<WorkflowStatus>('status');

/** Answers the query `status` from the latest activity result. */
export class StatusTracker {
  current: WorkflowStatus;

  constructor(initialStatus: string) {
    this.current = { status: initialStatus, waiting_for: [] };
    setHandler(statusQuery, () => this.current);
  }

  /** Results that version 0.1.0 recorded have neither field. */
  update({ status = 'unknown', waiting_for = [] }: Partial<WorkflowStatus>): void {
    this.current = { status, waiting_for };
  }

  describeWait(): string {
    return `Wait for ${describeBlockers(this.current.waiting_for)}`;
  }

  /** The summary of the activity that advances `subject`. A signal's payload is unverified, so it is not quoted. */
  describeAdvance(subject: string, hasDecision: boolean): string {
    if (hasDecision) return `Confirm the decision in the store and advance the ${subject}`;
    const { waiting_for } = this.current;
    return `Advance the ${subject}${waiting_for.length > 0 ? ` after waiting for ${describeBlockers(waiting_for)}` : ''}`;
  }
}
