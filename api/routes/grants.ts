import { Grant, GrantQuery, NewGrant } from '../../core/grants/schema.ts';
import { pageOf } from '../../core/pages.ts';
import { Explanation, PolicyQuestion } from '../../core/policy/explanation.ts';
import { createGrant, getGrant, listGrants, revokeGrant } from '../../services/grants/manage.ts';
import { explainCall } from '../../services/policy/explain.ts';
import { ById, route } from '../route.ts';

export const grantRoutes = [
  route({
    id: 'createGrant',
    method: 'post',
    path: '/grants',
    summary: 'Turn an approval into a standing grant, approving it if it is pending',
    body: NewGrant,
    status: 201,
    answer: Grant,
    handle: ({ tenant, caller, body }) => createGrant(tenant, caller, body),
  }),
  route({
    id: 'listGrants',
    method: 'get',
    path: '/grants',
    summary: 'List active grants, newest first',
    query: GrantQuery,
    answer: pageOf(Grant),
    handle: ({ tenant, caller, query }) => listGrants(tenant, caller, query),
  }),
  route({
    id: 'getGrant',
    method: 'get',
    path: '/grants/{id}',
    summary: 'Get a grant',
    params: ById,
    answer: Grant,
    handle: ({ tenant, caller, params }) => getGrant(tenant, caller, params.id),
  }),
  route({
    id: 'revokeGrant',
    method: 'delete',
    path: '/grants/{id}',
    summary: 'Revoke a grant',
    params: ById,
    answer: Grant,
    handle: ({ tenant, caller, params }) => revokeGrant(tenant, caller, params.id),
  }),
  route({
    id: 'explainPolicy',
    method: 'post',
    path: '/policy/explain',
    summary: 'Say what a call would get, and why. Nothing is called, asked or spent',
    body: PolicyQuestion,
    answer: Explanation,
    handle: ({ tenant, caller, body }) => explainCall(tenant, caller, body),
  }),
];
