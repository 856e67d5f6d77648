import { ExternalRequest, Withdrawal } from '../../core/approvals/external.ts';
import { Approval, Decision, DecisionResult, ManyDecisions, PendingQuery } from '../../core/approvals/schema.ts';
import { pageOf } from '../../core/pages.ts';
import { decide, decideMany } from '../../services/approvals/decide.ts';
import { askExternally, withdraw } from '../../services/approvals/external.ts';
import { getApproval, listPending } from '../../services/approvals/inbox.ts';
import { ById, route } from '../route.ts';

export const approvalRoutes = [
  route({
    id: 'listPendingApprovals',
    method: 'get',
    path: '/approvals/pending',
    summary: 'List pending approvals, newest first',
    query: PendingQuery,
    answer: pageOf(Approval),
    handle: ({ tenant, caller, query }) => listPending(tenant, caller, query),
  }),
  route({
    id: 'getApproval',
    method: 'get',
    path: '/approvals/{id}',
    summary: 'Get an approval',
    params: ById,
    answer: Approval,
    handle: ({ tenant, caller, params }) => getApproval(tenant, caller, params.id),
  }),
  route({
    id: 'decide',
    method: 'post',
    path: '/approvals/{id}/decision',
    summary: 'Approve, edit, reject or send back. An edit answers with the approval that replaces this one',
    params: ById,
    body: Decision,
    answer: Approval,
    handle: ({ tenant, caller, params, body }) => decide(tenant, caller, params.id, body),
  }),
  route({
    id: 'decideMany',
    method: 'post',
    path: '/approvals/decisions',
    summary: 'Decide the approvals named, with a result for each',
    body: ManyDecisions,
    answer: pageOf(DecisionResult),
    handle: async ({ tenant, caller, body }) => ({ items: await decideMany(tenant, caller, body), next_cursor: null }),
  }),
  route({
    id: 'requestApproval',
    method: 'post',
    path: '/approvals',
    summary: 'Ask people for a decision, on behalf of code that runs elsewhere',
    body: ExternalRequest,
    status: 201,
    answer: Approval,
    handle: ({ tenant, caller, body }) => askExternally(tenant, caller, body),
  }),
  route({
    id: 'withdrawApproval',
    method: 'post',
    path: '/approvals/{id}/withdraw',
    summary: 'Take back a pending approval that was made with POST /approvals',
    params: ById,
    body: Withdrawal,
    answer: Approval,
    handle: ({ tenant, caller, params, body }) => withdraw(tenant, caller, params.id, body),
  }),
];
