import { pageOf } from '../../core/pages.ts';
import { ApplyPlan, PlannerQuery, PlannerSession, PlanRequest } from '../../core/planner/schema.ts';
import { applyPlan, cancelPlan, getPlan, listPlans, startPlan, tellPlanner } from '../../services/planner/sessions.ts';
import { ById, route } from '../route.ts';

export const plannerRoutes = [
  route({
    id: 'startPlannerSession',
    method: 'post',
    path: '/planner/sessions',
    summary: 'Have a model draft an automation. The session is `planning` until it has questions or a draft',
    body: PlanRequest,
    status: 201,
    answer: PlannerSession,
    handle: ({ tenant, caller, body }) => startPlan(tenant, caller, body),
  }),
  route({
    id: 'listPlannerSessions',
    method: 'get',
    path: '/planner/sessions',
    summary: 'List planner sessions, newest first',
    query: PlannerQuery,
    answer: pageOf(PlannerSession),
    handle: ({ tenant, caller, query }) => listPlans(tenant, caller, query),
  }),
  route({
    id: 'getPlannerSession',
    method: 'get',
    path: '/planner/sessions/{id}',
    summary: 'Get a planner session for review',
    params: ById,
    answer: PlannerSession,
    handle: ({ tenant, caller, params }) => getPlan(tenant, caller, params.id),
  }),
  route({
    id: 'answerPlannerSession',
    method: 'post',
    path: '/planner/sessions/{id}/answer',
    summary: 'Answer the planner’s questions, or ask for a change',
    params: ById,
    body: PlanRequest,
    answer: PlannerSession,
    handle: ({ tenant, caller, params, body }) => tellPlanner(tenant, caller, params.id, body.text),
  }),
  route({
    id: 'applyPlannerSession',
    method: 'post',
    path: '/planner/sessions/{id}/apply',
    summary: 'Save a valid draft as a new automation, whose triggers then start',
    params: ById,
    body: ApplyPlan,
    answer: PlannerSession,
    handle: ({ tenant, caller, params, body }) => applyPlan(tenant, caller, params.id, body),
  }),
  route({
    id: 'cancelPlannerSession',
    method: 'post',
    path: '/planner/sessions/{id}/cancel',
    summary: 'Cancel a planner session, and withdraw its approval',
    params: ById,
    answer: PlannerSession,
    handle: ({ tenant, caller, params }) => cancelPlan(tenant, caller, params.id),
  }),
];
