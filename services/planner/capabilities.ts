import { approvalId, newApproval } from '../../core/approvals/lifecycle.ts';
import type { JsonObject } from '../../core/json.ts';
import { describePlan, presentPlan } from '../../core/planner/rules.ts';
import type { PlanState } from '../../core/planner/schema.ts';
import { demandOf, strictest } from '../../core/policy/terms.ts';
import type { Transaction } from '../../store/transaction.ts';
import { openApproval, wakeKeeper, withdrawApproval } from '../approvals/record.ts';
import { sayIn } from '../conversations/say.ts';
import type { Tenant } from '../tenant.ts';
import { announce, savePlan } from './record.ts';

/** Puts a draft's blocked tools to the approvers. Its arguments hold the draft, so they approve that one and no other. */
export async function askForTools({ config }: Tenant, tx: Transaction, plan: PlanState): Promise<PlanState> {
  const tools = plan.blocked_capabilities.map(({ tool }) => tool);
  const args = { plan_id: plan.id, revision: plan.revision, tools, automation: plan.automation as JsonObject };
  const request = {
    id: approvalId(plan.id, plan.revision),
    source: 'blocked_capability' as const,
    tool: 'planner.allow_tools',
    title: `Let a plan use ${tools.join(', ')}?`,
    summary: plan.summary,
    requested_by: plan.requesting_actor,
    reason: 'the plan needs tools that its requester or channel may not use',
    terms: strictest([demandOf(undefined, config.conversations.planner.approval)]),
  };
  await openApproval(tx, { state: newApproval(request, args, tx.now), args });
  const asking = { ...plan, approval_id: request.id, approval_status: 'pending' } as const;
  announce(tx, asking, 'approval.requested', { tools });
  return asking;
}

/** What was asked or granted for one draft does not carry over to the next. */
export async function withoutGrants(tx: Transaction, plan: PlanState, actor: string, why: string): Promise<PlanState> {
  for (const approval of await tx.approvals.states(plan.approval_id ? [plan.approval_id] : [])) {
    await withdrawApproval(tx, approval.id, actor, why);
    if (approval.status === 'pending') wakeKeeper(tx, approval);
  }
  return { ...plan, approval_id: null, approval_status: 'not_required', granted_tools: [] };
}

/** Acts on such an approval's outcome, in the commit that settles it. */
export async function heedDecision(tenant: Tenant, tx: Transaction, approval_id: string): Promise<void> {
  const { state, args } = (await tx.approvals.find(approval_id)) ?? {};
  const plan = typeof args?.plan_id === 'string' ? await tx.drafts.plans.find(args.plan_id) : undefined;
  if (!state || state.status === 'pending' || plan?.approval_id !== approval_id) return;
  const granted_tools = state.status === 'approved' ? (args?.tools as string[]) : [];
  const blocked_capabilities = plan.blocked_capabilities.filter(({ tool }) => !granted_tools.includes(tool));
  const decided = { ...plan, approval_status: state.status, granted_tools, blocked_capabilities };
  await savePlan(tx, decided);
  const shown = presentPlan(decided, tenant.public_url);
  announce(tx, decided, 'draft.validated', { validation_state: shown.validation_state });
  const { reply, link } = describePlan(shown);
  const news = `The request for blocked tools ${state.status === 'expired' ? 'has' : 'was'} ${state.status}.`;
  await sayIn(tx, plan.linked_channel_session_id, approval_id, { reply: `${news}\n${reply}`, link });
}
