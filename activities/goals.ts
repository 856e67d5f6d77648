import type { GoalReport } from '../core/workflow-reports.ts';
import type { WorkflowRef } from '../core/workflows.ts';
import { advanceGoal } from '../services/goals/advance.ts';
import { labelOf } from '../services/labels.ts';
import type { Tenants } from '../services/members/tenants.ts';

export interface GoalActivities {
  advanceGoal: (goal: WorkflowRef) => Promise<GoalReport>;
}

export const goalActivities = (tenants: Tenants): GoalActivities => ({
  async advanceGoal({ tenant_id, id, is_labelled }) {
    const tenant = tenants.get(tenant_id);
    const next = await advanceGoal(tenant, id);
    if (!is_labelled) return next;
    const run_label = next.run_id === null ? undefined : await labelOf(tenant, { workflow: 'run', id: next.run_id });
    return { ...next, label: await labelOf(tenant, { workflow: 'goal', id }), run_label };
  },
});
