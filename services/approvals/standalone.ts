import { dueAt } from '../../core/approvals/lifecycle.ts';
import type { ApprovalState } from '../../core/approvals/schema.ts';
import { createApprovalBlocker } from '../../core/workflow-reports.ts';
import type { ApprovalReport, Blocker } from '../../core/workflow-reports.ts';
import { followUpCall } from '../gate/follow-up.ts';
import type { Tenant } from '../tenant.ts';
import { deliverCallback } from './callbacks.ts';
import { findApproval } from './decide.ts';
import { ageApproval } from './record.ts';

// An approval that belongs to no run and no goal.

function createReport(state: ApprovalState, wake_in_ms: number | null): ApprovalReport {
  const { status, source, winning_decision } = state;
  const blocker: Blocker = status === 'pending' ? createApprovalBlocker(state) : { kind: 'follow_up' };
  // Other sources store whatever the caller sent as the tool's name.
  const tool = source === 'gateway' ? state.tool : undefined;
  const actor = winning_decision?.actor ?? undefined;
  return { status, actor, tool, waiting_for: wake_in_ms === null ? [] : [blocker], wake_in_ms };
}

export async function keepTime({ store, config }: Tenant, id: string): Promise<ApprovalReport> {
  let { state } = await findApproval(store.read, id);
  if (state.status === 'pending' && dueAt(state) <= Date.now())
    state = await store.write(async (tx) => ageApproval(tx, config, (await findApproval(tx, id)).state));
  return createReport(state, state.status === 'pending' ? Math.max(1, dueAt(state) - Date.now()) : null);
}

/** Acts on its outcome. */
export async function followUp(tenant: Tenant, id: string): Promise<ApprovalReport> {
  const record = await findApproval(tenant.store.read, id);
  const { source } = record.state;
  // A plan hears of its blocked capability in the commit that decides it.
  const again =
    source === 'blocked_capability'
      ? null
      : await (source === 'external' ? deliverCallback : followUpCall)(tenant, record);
  if (again === null) await tenant.store.write((tx) => tx.approvals.close(id));
  const { stage } = (await tenant.store.read.gateCalls.find('approval_id', id)) ?? {};
  return { ...createReport(record.state, again), outcome: stage?.is === 'ended' ? stage.outcome : undefined };
}
