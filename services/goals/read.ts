import { NOTHING } from '../../core/budgets/rules.ts';
import type { GoalGraph, GoalProjection } from '../../core/goals/projection.ts';
import { Goal } from '../../core/goals/schema.ts';
import type { GoalArtifact, GoalBudgets, GoalQuery, GoalRun, Handoff } from '../../core/goals/schema.ts';
import type { GoalState } from '../../core/goals/state.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import { redactGoal, redactHandoff } from '../../core/visibility/redact.ts';
import { ownOnly } from '../members/access.ts';
import { Visibility } from '../members/visibility.ts';
import { publishedVersion } from '../orchestrations/published.ts';
import { presentRunSummary } from '../runs/read.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { visibleGoal } from './access.ts';
import { balancesOf } from './course.ts';
import { projectGoal } from './replay.ts';

async function present({ config, store }: Tenant, caller: Caller, goals: Omit<GoalState, 'input'>[]): Promise<Goal[]> {
  const balances = await balancesOf(store.read, goals);
  const visibility = new Visibility(config, store.read, caller);
  return goals.map((state, i) => {
    const goal = Goal.parse({ ...state, spend: balances[i] });
    return visibility.mayReadGoal(state) ? goal : redactGoal(goal);
  });
}

export async function getGoal(tenant: Tenant, caller: Caller, id: string): Promise<Goal> {
  return (await present(tenant, caller, [await visibleGoal(tenant, caller, id)]))[0] as Goal;
}

export async function listGoals(tenant: Tenant, caller: Caller, query: GoalQuery): Promise<Page<Goal>> {
  const page = await tenant.store.read.goals.list({ ...query, created_by: ownOnly(tenant, caller).requested_by });
  return { ...page, items: await present(tenant, caller, page.items) };
}

export async function getGoalState(
  tenant: Tenant,
  caller: Caller,
  id: string,
  cursor?: string,
): Promise<GoalProjection> {
  await visibleGoal(tenant, caller, id);
  return projectGoal(tenant, id, cursor === undefined ? undefined : Number(cursor));
}

export async function getGoalGraph(tenant: Tenant, caller: Caller, id: string): Promise<GoalGraph> {
  const { orchestration, version } = await visibleGoal(tenant, caller, id);
  const { definition, pins } = await publishedVersion(tenant, orchestration, version);
  return { definition, pins, state: await projectGoal(tenant, id) };
}

export async function getGoalBudgets(tenant: Tenant, caller: Caller, id: string): Promise<GoalBudgets> {
  const goal = await visibleGoal(tenant, caller, id);
  const [balance] = await balancesOf(tenant.store.read, [goal]);
  const { tokens, cost } = balance ?? NOTHING;
  const { hops, max_hops, deadline_at, budget } = goal;
  const caps = { max_tokens: balance?.max_tokens, max_cost: balance?.max_cost };
  return { tokens, cost, ...caps, hops, max_hops, deadline_at, on_limit: budget.on_limit ?? 'pause_for_review' };
}

export async function listGoalRuns(
  tenant: Tenant,
  caller: Caller,
  id: string,
  query: PageQuery,
): Promise<Page<GoalRun>> {
  await visibleGoal(tenant, caller, id);
  const page = await tenant.store.read.runs.list({ ...query, goal_id: id });
  const visibility = new Visibility(tenant.config, tenant.store.read, caller);
  const items: GoalRun[] = [];
  for (const run of page.items) {
    if (!run.goal) continue;
    const { node, hop, handoff_id } = run.goal;
    items.push({ ...(await presentRunSummary(visibility, run)), node, hop, handoff_id });
  }
  return { ...page, items };
}

export async function listHandoffs(
  tenant: Tenant,
  caller: Caller,
  id: string,
  query: PageQuery,
  onlyWithArtifacts = false,
): Promise<Page<Handoff>> {
  const goal = await visibleGoal(tenant, caller, id);
  const page = await tenant.store.read.handoffs.list(id, query, onlyWithArtifacts);
  const isReadable = new Visibility(tenant.config, tenant.store.read, caller).mayReadGoal(goal);
  return isReadable ? page : { ...page, items: page.items.map(redactHandoff) };
}

/** Those that a node made and that crossed an edge. A wait only passes one on. */
export async function listArtifacts(
  tenant: Tenant,
  caller: Caller,
  id: string,
  query: PageQuery,
): Promise<Page<GoalArtifact>> {
  const page = await listHandoffs(tenant, caller, id, query, true);
  const items = page.items.flatMap(
    ({ artifact, status, source_run_id, emitted_by, id: handoff_id, from, hop, emitted_at }) =>
      artifact && status === 'consumed' && (source_run_id ?? emitted_by)
        ? { ...artifact, handoff_id, node: from, hop, at: emitted_at }
        : [],
  );
  return { ...page, items };
}
