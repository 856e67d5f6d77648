import type { ApprovalReport } from '../core/workflow-reports.ts';
import type { WorkflowRef } from '../core/workflows.ts';
import { followUp, keepTime } from '../services/approvals/standalone.ts';
import type { Tenants } from '../services/members/tenants.ts';
import { withHeartbeat } from './heartbeat.ts';

export type ApprovalActivities = Record<'keepTime' | 'followUp', (approval: WorkflowRef) => Promise<ApprovalReport>>;

export const approvalActivities = (tenants: Tenants): ApprovalActivities => ({
  keepTime: ({ tenant_id, id }) => keepTime(tenants.get(tenant_id), id),
  followUp: ({ tenant_id, id }) => withHeartbeat(() => followUp(tenants.get(tenant_id), id)),
});
