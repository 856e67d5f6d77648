import { requireAuthor } from '../../core/conversations/reach.ts';
import { OVER_THE_API } from '../../core/conversations/schema.ts';
import type { ConversationState } from '../../core/conversations/schema.ts';
import { notFound, Refusal } from '../../core/errors.ts';
import { requireCapability } from '../../core/members/roles.ts';
import { newId } from '../../core/names.ts';
import type { Page } from '../../core/pages.ts';
import { blockedAmong, presentPlan, validationOf } from '../../core/planner/rules.ts';
import { PLANNER_LIMITS } from '../../core/planner/schema.ts';
import type { ApplyPlan, PlannerQuery, PlannerSession, PlanState } from '../../core/planner/schema.ts';
import { isUnderWay } from '../../core/runs/state.ts';
import type { Queries } from '../../store/transaction.ts';
import { findErrand, requireModel } from '../agents/errands.ts';
import { saveAsNew } from '../drafts/save.ts';
import { maySee, ownOnly } from '../members/access.ts';
import { once } from '../once.ts';
import { actOnRun } from '../runs/control.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { withoutGrants } from './capabilities.ts';
import { announce, savePlan } from './record.ts';
import { plannerModel } from './rounds.ts';

async function findPlan(tenant: Tenant, caller: Caller, id: string, from: Queries): Promise<PlanState> {
  const plan = await from.drafts.plans.find(id);
  if (!plan || !maySee(tenant, caller, { requested_by: plan.requesting_actor })) throw notFound('planner session', id);
  return plan;
}

const conflict = ({ status }: PlanState, message: string): Refusal =>
  new Refusal('conflict', message, { current_status: status });

function requireOpen(plan: PlanState): PlanState {
  if (plan.status === 'applied' || plan.status === 'cancelled')
    throw conflict(plan, `The plan is ${plan.status} already.`);
  return plan;
}

export const getPlan = async (tenant: Tenant, caller: Caller, id: string): Promise<PlannerSession> =>
  presentPlan(await findPlan(tenant, caller, id, tenant.store.read), tenant.public_url);

export async function listPlans(tenant: Tenant, caller: Caller, query: PlannerQuery): Promise<Page<PlannerSession>> {
  const page = await tenant.store.read.drafts.plans.list({ ...query, ...ownOnly(tenant, caller) });
  return { ...page, items: page.items.map((plan) => presentPlan(plan, tenant.public_url)) };
}

export async function startPlan(
  tenant: Tenant,
  caller: Caller,
  { text, created_by_agent = false }: { text: string; created_by_agent?: boolean },
  conversation?: ConversationState,
): Promise<PlannerSession> {
  const { config, store } = tenant;
  const origin = conversation?.origin ?? OVER_THE_API;
  requireAuthor(config, caller, origin);
  requireModel(config, plannerModel(config), 'The planner');
  const id = await store.write((tx) =>
    once(tx, caller, async () => {
      const plan: PlanState = {
        id: newId('plan', tx.now),
        status: 'planning',
        request: text,
        origin,
        requesting_actor: caller.member,
        created_by_agent,
        linked_channel_session_id: conversation?.id ?? null,
        draft_id: null,
        revision: 0,
        summary: null,
        questions: [],
        messages: [],
        known_requirements: [],
        missing_requirements: [],
        allowed_tools: [],
        granted_tools: [],
        required_tools: [],
        blocked_capabilities: [],
        approval_status: 'not_required',
        approval_id: null,
        problems: [],
        automation: null,
        preview: null,
        error: null,
        run_id: null,
        run_ids: [],
        applied: null,
        created_at: tx.at,
        updated_at: tx.at,
        docs_mcp_enabled: config.conversations.planner.docs_mcp !== undefined,
      };
      await tx.drafts.plans.add(
        plan,
        announce(tx, plan, 'session.started', { platform: origin.platform }, caller.member),
      );
      tx.send({ kind: 'start', workflow: 'conversation', id: plan.id });
      return plan.id;
    }),
  );
  return getPlan(tenant, caller, id);
}

/** Answers the planner's questions, or asks for a change. The plan keeps its requester's bounds, whoever writes. */
export async function tellPlanner(tenant: Tenant, caller: Caller, id: string, text: string): Promise<PlannerSession> {
  const { config, store } = tenant;
  requireCapability(config, caller, 'automation.write');
  requireModel(config, plannerModel(config), 'The planner');
  await store.write((tx) =>
    once(tx, caller, async () => {
      const plan = requireOpen(await findPlan(tenant, caller, id, tx));
      if (plan.status === 'planning') throw conflict(plan, 'The planner is still at work. Wait for its answer.');
      if (plan.messages.length >= PLANNER_LIMITS.messages)
        throw conflict(plan, `A session takes ${PLANNER_LIMITS.messages} messages at most. Start a new one.`);
      const messages = [...plan.messages, { questions: plan.questions, text, actor: caller.member, at: tx.at }];
      const bare = await withoutGrants(tx, plan, caller.member, 'the plan is being changed');
      await savePlan(tx, { ...bare, status: 'planning', messages, questions: [], error: null });
      announce(tx, bare, 'session.answered', {}, caller.member);
      return id;
    }),
  );
  return getPlan(tenant, caller, id);
}

export async function cancelPlan(tenant: Tenant, caller: Caller, id: string): Promise<PlannerSession> {
  requireCapability(tenant.config, caller, 'automation.write');
  await tenant.store.write(async (tx) => {
    const plan = await findPlan(tenant, caller, id, tx);
    if (plan.status === 'cancelled') return;
    const bare = await withoutGrants(tx, requireOpen(plan), caller.member, 'the plan was cancelled');
    const run = plan.run_id === null ? undefined : await findErrand(tx, plan.run_id);
    if (run && isUnderWay(run.status)) await actOnRun(tx, run, 'cancel', caller.member);
    await savePlan(tx, { ...bare, status: 'cancelled', questions: [], run_id: null });
    announce(tx, bare, 'session.cancelled', {}, caller.member);
  });
  return getPlan(tenant, caller, id);
}

/** Saves the draft as an automation that the caller owns. Applying it again changes nothing. */
export async function applyPlan(tenant: Tenant, caller: Caller, id: string, given: ApplyPlan): Promise<PlannerSession> {
  requireCapability(tenant.config, caller, 'automation.write');
  const plan = await findPlan(tenant, caller, id, tenant.store.read);
  if (plan.status === 'applied') return presentPlan(plan, tenant.public_url);
  const { revision = plan.revision, name = plan.automation?.name ?? '' } = given;
  const requireReviewed = (latest: PlanState): void => {
    const state = validationOf(requireOpen(latest));
    if (state !== 'valid')
      throw conflict(latest, `Only a valid plan can be applied, and this one’s state is ${state}.`);
    if (latest.revision !== revision)
      throw conflict(latest, `The plan is now at revision ${latest.revision}. Review it again.`);
  };
  requireReviewed(plan);
  const [blocked] = blockedAmong(tenant.config, plan, (await tenant.tools.list()).tools);
  if (blocked)
    throw conflict(plan, `${blocked.tool} is now blocked: ${blocked.reason}. Ask the planner for a new draft.`);

  await saveAsNew(tenant, caller, { steps: [], ...plan.automation, name }, plan.origin, async (tx) => {
    const latest = await findPlan(tenant, caller, id, tx);
    if (latest.status === 'applied') return false;
    requireReviewed(latest);
    await savePlan(tx, { ...latest, status: 'applied', applied: { name, version: 1, by: caller.member, at: tx.at } });
    announce(tx, latest, 'session.applied', { name, revision }, caller.member);
    return true;
  });
  return getPlan(tenant, caller, id);
}
