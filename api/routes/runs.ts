import { z } from 'zod';
import { TranscriptEntry } from '../../core/agents/schema.ts';
import { StepId } from '../../core/automations/schema.ts';
import { Name } from '../../core/names.ts';
import { pageOf, PageQuery } from '../../core/pages.ts';
import { RetryRun } from '../../core/runs/retry.ts';
import { Run, RunItem, RunQuery, RunSummary, StartRun } from '../../core/runs/schema.ts';
import { readTranscript } from '../../services/agents/transcript.ts';
import { controlRun } from '../../services/runs/control.ts';
import type { RunAction } from '../../services/runs/control.ts';
import { getRun, listItems, listRuns } from '../../services/runs/read.ts';
import { retryRun } from '../../services/runs/retry.ts';
import { startRun } from '../../services/runs/start.ts';
import { ById, route } from '../route.ts';

const ACTIONS: Record<RunAction, string> = {
  pause: 'Start no more calls until the run is resumed',
  resume: 'Carry on with a paused run',
  cancel: 'End a run and withdraw its approvals. A write that is under way finishes',
};

export const runRoutes = [
  route({
    id: 'startRun',
    method: 'post',
    path: '/automations/{name}/runs',
    summary: 'Start a run',
    params: z.object({ name: Name }),
    body: StartRun,
    status: 201,
    answer: Run,
    handle: ({ tenant, caller, params, body }) => startRun(tenant, caller, params.name, body),
  }),
  route({
    id: 'listRuns',
    method: 'get',
    path: '/runs',
    summary: 'List runs, newest first',
    query: RunQuery,
    answer: pageOf(RunSummary),
    handle: ({ tenant, caller, query }) => listRuns(tenant, caller, query),
  }),
  route({
    id: 'getRun',
    method: 'get',
    path: '/runs/{id}',
    summary: 'Get a run with its steps',
    params: ById,
    query: z.strictObject({
      result_of: StepId.optional().describe('A step whose result is included however large the others are'),
    }),
    answer: Run,
    handle: ({ tenant, caller, params, query }) => getRun(tenant, caller, params.id, query.result_of),
  }),
  route({
    id: 'listRunItems',
    method: 'get',
    path: '/runs/{id}/steps/{step_id}/items',
    summary: 'List the items of a for_each step',
    params: ById.extend({ step_id: StepId }),
    query: PageQuery,
    answer: pageOf(RunItem),
    handle: ({ tenant, caller, params, query }) => listItems(tenant, caller, params.id, params.step_id, query),
  }),
  route({
    id: 'getTranscript',
    method: 'get',
    path: '/runs/{id}/steps/{step_id}/transcript',
    summary: 'List what an agent was told, what it said and what it called',
    params: ById.extend({ step_id: StepId }),
    query: PageQuery.extend({ item: z.coerce.number().int().min(0).optional().describe('Its index in a `for_each`') }),
    answer: pageOf(TranscriptEntry),
    handle: ({ tenant, caller, params, query }) => readTranscript(tenant, caller, params, query),
  }),
  route({
    id: 'retryRun',
    method: 'post',
    path: '/runs/{id}/retry',
    summary: 'Continue a failed, rejected or expired run. No write that may have taken effect is repeated unasked',
    params: ById,
    body: RetryRun,
    answer: Run,
    handle: ({ tenant, caller, params, body }) => retryRun(tenant, caller, params.id, body),
  }),
  ...Object.entries(ACTIONS).map(([action, summary]) =>
    route({
      id: `${action}Run`,
      method: 'post',
      path: `/runs/{id}/${action}`,
      summary,
      params: ById,
      answer: Run,
      handle: ({ tenant, caller, params }) => controlRun(tenant, caller, params.id, action as RunAction),
    }),
  ),
];
