import type { WorkflowRef } from '../core/workflows.ts';
import { advanceConversation } from '../services/conversations/advance.ts';
import { ageDraft } from '../services/drafts/drafts.ts';
import type { Tenants } from '../services/members/tenants.ts';
import { advancePlan } from '../services/planner/rounds.ts';
import { withHeartbeat } from './heartbeat.ts';

export interface ConversationActivities {
  /** Gives the milliseconds until it should be called again, or null if only news can change anything. */
  advanceConversation: (ref: WorkflowRef) => Promise<number | null>;
}

export const conversationActivities = (tenants: Tenants): ConversationActivities => ({
  advanceConversation({ tenant_id, id }) {
    const advance = id.startsWith('drf_') ? ageDraft : id.startsWith('plan_') ? advancePlan : advanceConversation;
    return withHeartbeat(() => advance(tenants.get(tenant_id), id));
  },
});
