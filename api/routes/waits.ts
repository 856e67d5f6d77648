import { pageOf } from '../../core/pages.ts';
import { Resolution, Wait, WaitQuery, WaitSummary } from '../../core/waits/wait.ts';
import { getWait, listWaits } from '../../services/waits/read.ts';
import { resolveWait } from '../../services/waits/resolve.ts';
import { ById, route } from '../route.ts';

export const waitRoutes = [
  route({
    id: 'listWaits',
    method: 'get',
    path: '/waits',
    summary: 'List the waits of runs and goals, newest first',
    query: WaitQuery,
    answer: pageOf(WaitSummary),
    handle: ({ tenant, caller, query }) => listWaits(tenant, caller, query),
  }),
  route({
    id: 'getWait',
    method: 'get',
    path: '/waits/{id}',
    summary: 'Get a wait with its result',
    params: ById,
    answer: Wait,
    handle: ({ tenant, caller, params }) => getWait(tenant, caller, params.id),
  }),
  route({
    id: 'resolveWait',
    method: 'post',
    path: '/waits/{id}/resolve',
    summary: 'Say that a condition holds, or end a timer or a webhook wait early. It never decides an approval',
    params: ById,
    body: Resolution,
    answer: Wait,
    handle: ({ tenant, caller, params, body }) => resolveWait(tenant, caller, params.id, body),
  }),
];
