import { z } from 'zod';
import { Event, EventQuery } from '../../core/audit/events.ts';
import { GoalGraph, GoalProjection } from '../../core/goals/projection.ts';
import {
  Emission,
  Goal,
  GoalAction,
  GoalArtifact,
  GoalBudgets,
  GoalQuery,
  GoalRun,
  Handoff,
  Recovery,
  StartGoal,
} from '../../core/goals/schema.ts';
import { LIMITS } from '../../core/limits.ts';
import { Cursor, pageOf, PageQuery } from '../../core/pages.ts';
import { WaitQuery, WaitSummary } from '../../core/waits/wait.ts';
import { RetryRun } from '../../core/runs/retry.ts';
import { listEvents } from '../../services/audit/events.ts';
import { visibleGoal } from '../../services/goals/access.ts';
import { controlGoal, emitHandoff } from '../../services/goals/control.ts';
import {
  getGoal,
  getGoalBudgets,
  getGoalGraph,
  getGoalState,
  listArtifacts,
  listGoalRuns,
  listGoals,
  listHandoffs,
} from '../../services/goals/read.ts';
import { GOAL_ACTIONS, planRecovery } from '../../services/goals/recovery.ts';
import { startGoal } from '../../services/goals/start.ts';
import type { Caller, Tenant } from '../../services/tenant.ts';
import { listWaits } from '../../services/waits/read.ts';
import { ById, NoQuery, route } from '../route.ts';
import type { Route } from '../route.ts';

const GoalControl = z.strictObject({ reason: z.string().max(LIMITS.reason_characters).optional() });

/** A GET of a goal, or of one of its parts. */
const reading = <Query, Answer>(
  [id, part, summary]: [string, string, string],
  query: z.ZodType<Query>,
  answer: z.ZodType<Answer>,
  read: (tenant: Tenant, caller: Caller, id: string, query: Query) => Promise<NoInfer<Answer>>,
): Route =>
  route({
    id,
    method: 'get',
    path: `/goals/{id}${part}`,
    summary,
    params: ById,
    query,
    answer,
    handle: (call) => read(call.tenant, call.caller, call.params.id, call.query),
  });

/** A general list, narrowed to a goal that the caller can see. */
const within =
  <Query, Answer>(list: (tenant: Tenant, caller: Caller, query: Query & { goal_id: string }) => Promise<Answer>) =>
  async (tenant: Tenant, caller: Caller, id: string, query: Query): Promise<Answer> =>
    list(tenant, caller, { ...query, goal_id: (await visibleGoal(tenant, caller, id)).id });

export const goalRoutes: Route[] = [
  route({
    id: 'startGoal',
    method: 'post',
    path: '/goals',
    summary: 'Start a goal from a published orchestration',
    body: StartGoal,
    status: 201,
    answer: Goal,
    handle: ({ tenant, caller, body }) => startGoal(tenant, caller, body),
  }),
  route({
    id: 'listGoals',
    method: 'get',
    path: '/goals',
    summary: 'List goals, newest first',
    query: GoalQuery,
    answer: pageOf(Goal),
    handle: ({ tenant, caller, query }) => listGoals(tenant, caller, query),
  }),
  reading(['getGoal', '', 'Get a goal'], NoQuery, Goal, getGoal),
  reading(
    ['getGoalGraph', '/graph', 'Get its orchestration, with the state of each node'],
    NoQuery,
    GoalGraph,
    getGoalGraph,
  ),
  reading(
    ['getGoalState', '/state', 'Get its state as of an event'],
    z.strictObject({ cursor: Cursor.optional().describe('An event’s `seq`. Default: now') }),
    GoalProjection,
    (tenant, caller, id, { cursor }) => getGoalState(tenant, caller, id, cursor),
  ),
  reading(
    ['getGoalBudgets', '/budgets', 'Get its spend, hops and deadline against its limits'],
    NoQuery,
    GoalBudgets,
    getGoalBudgets,
  ),
  reading(['getGoalRecovery', '/recovery', 'List what can be done for it now'], NoQuery, Recovery, planRecovery),
  reading(
    ['listGoalRuns', '/runs', 'List its runs with their nodes and hops, newest first'],
    PageQuery,
    pageOf(GoalRun),
    listGoalRuns,
  ),
  reading(
    ['listGoalHandoffs', '/handoffs', 'List its handoffs, oldest first'],
    PageQuery,
    pageOf(Handoff),
    listHandoffs,
  ),
  reading(
    ['listGoalArtifacts', '/artifacts', 'List its artifacts, oldest first'],
    PageQuery,
    pageOf(GoalArtifact),
    listArtifacts,
  ),
  reading(
    ['listGoalWaits', '/waits', 'List its waits and those of its runs'],
    WaitQuery.omit({ goal_id: true }),
    pageOf(WaitSummary),
    within(listWaits),
  ),
  reading(
    ['listGoalEvents', '/events', 'List its events and those of its runs, oldest first'],
    EventQuery.omit({ goal_id: true }),
    pageOf(Event),
    within(listEvents),
  ),
  ...GoalAction.options.map((action) =>
    route({
      id: `${action}Goal`,
      method: 'post',
      path: `/goals/{id}/${action}`,
      summary: GOAL_ACTIONS[action],
      params: ById,
      body: action === 'retry' ? GoalControl.extend({ from_step: RetryRun.shape.from_step }) : GoalControl,
      answer: Goal,
      handle: ({ tenant, caller, params, body }) => controlGoal(tenant, caller, params.id, action, body),
    }),
  ),
  route({
    id: 'emitHandoff',
    method: 'post',
    path: '/goals/{id}/transitions',
    summary: 'Say which edge a goal in awaiting_transition takes',
    params: ById,
    body: Emission,
    answer: Handoff,
    handle: ({ tenant, caller, params, body }) => emitHandoff(tenant, caller, params.id, body),
  }),
  route({
    id: 'completeGoal',
    method: 'post',
    path: '/goals/{id}/completion',
    summary: 'Send a goal in awaiting_transition along an edge into a terminal',
    params: ById,
    body: Emission,
    answer: Handoff,
    handle: ({ tenant, caller, params, body }) => emitHandoff(tenant, caller, params.id, body, true),
  }),
];
