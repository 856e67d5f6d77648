import type { Response } from 'express';
import { z } from 'zod';
import { Refusal } from '../../core/errors.ts';
import { Name } from '../../core/names.ts';
import { Validation } from '../../core/orchestrations/problems.ts';
import {
  Comparison,
  ComparisonQuery,
  DryRun,
  DryRunRequest,
  OrchestrationDraft,
  OrchestrationQuery,
  OrchestrationSummary,
  OrchestrationVersion,
  ReferenceReport,
  SavedOrchestration,
  VersionInUrl,
  VersionSummary,
} from '../../core/orchestrations/records.ts';
import { Orchestration } from '../../core/orchestrations/schema.ts';
import { pageOf, PageQuery } from '../../core/pages.ts';
import { visibleDraft } from '../../services/orchestrations/access.ts';
import type { Expected } from '../../services/orchestrations/access.ts';
import { checkOrchestration, dryRun, validateDraft } from '../../services/orchestrations/checks.ts';
import { changeDraft, listOrchestrations, saveDraft } from '../../services/orchestrations/drafts.ts';
import {
  compareVersions,
  getVersion,
  listVersions,
  publishDraft,
  reportReferences,
} from '../../services/orchestrations/versions.ts';
import { route } from '../route.ts';

const ByName = z.object({ name: Name });

/** People leave out the quotes, and a proxy that compresses marks the tag as weak. */
function ifMatch({ req }: Response): Expected {
  const header = req.get('if-match');
  if (header === undefined || header === '*') return header;
  const [, , revision] = /^(?:W\/)?("?)(\d{1,9})\1$/.exec(header) ?? [];
  if (revision === undefined) throw new Refusal('malformed', 'If-Match takes the draft’s revision, such as "3".');
  return Number(revision);
}

function tagged<Answer extends { revision: number }>(response: Response, answer: Answer): Answer {
  response.setHeader('etag', `"${answer.revision}"`);
  return answer;
}

const ACTIONS = [
  ['archive', 'archiveOrchestration', 'archive', 'Refuse edits and new goals. Running goals carry on'],
  ['restore', 'restoreOrchestration', 'restore', 'Undo archiving'],
  ['refresh', 'refreshReferences', 'refresh-references', 'Pin the draft to the latest version of each automation'],
] as const;

export const orchestrationRoutes = [
  route({
    id: 'saveOrchestration',
    method: 'put',
    path: '/orchestrations/{name}',
    summary: 'Save the draft, valid or not, and say what is wrong with it',
    // Any name gets this far, so that a bad one is explained with the file's other mistakes.
    params: z.object({ name: z.string() }),
    document: Orchestration,
    conditional: true,
    answer: SavedOrchestration,
    handle: async ({ tenant, caller, params, text, response }) =>
      tagged(response, await saveDraft(tenant, caller, params.name, text, ifMatch(response))),
  }),
  route({
    id: 'listOrchestrations',
    method: 'get',
    path: '/orchestrations',
    summary: 'List orchestrations by name',
    query: OrchestrationQuery,
    answer: pageOf(OrchestrationSummary),
    handle: ({ tenant, caller, query }) => listOrchestrations(tenant, caller, query),
  }),
  route({
    id: 'getOrchestration',
    method: 'get',
    path: '/orchestrations/{name}',
    summary: 'Get an orchestration with its draft',
    params: ByName,
    answer: OrchestrationDraft,
    handle: async ({ tenant, caller, params, response }) =>
      tagged(response, await visibleDraft(tenant, caller, params.name)),
  }),
  route({
    id: 'checkOrchestration',
    method: 'post',
    path: '/orchestration-checks',
    summary: 'Check an orchestration without saving it',
    document: Orchestration,
    answer: Validation,
    handle: ({ tenant, caller, text }) => checkOrchestration(tenant, caller, text),
  }),
  route({
    id: 'validateOrchestration',
    method: 'post',
    path: '/orchestrations/{name}/validate',
    summary: 'Say what stops the draft from being published',
    params: ByName,
    answer: Validation,
    handle: ({ tenant, caller, params }) => validateDraft(tenant, caller, params.name),
  }),
  route({
    id: 'publishOrchestration',
    method: 'post',
    path: '/orchestrations/{name}/publish',
    summary: 'Make the draft a version that never changes',
    params: ByName,
    conditional: true,
    answer: OrchestrationVersion,
    handle: ({ tenant, caller, params, response }) => publishDraft(tenant, caller, params.name, ifMatch(response)),
  }),
  route({
    id: 'dryRunOrchestration',
    method: 'post',
    path: '/orchestrations/{name}/dry-run',
    summary: 'Say what a transition would do, and change nothing',
    params: ByName,
    body: DryRunRequest,
    answer: DryRun,
    handle: ({ tenant, caller, params, body }) => dryRun(tenant, caller, params.name, body),
  }),
  ...ACTIONS.map(([action, id, segment, summary]) =>
    route({
      id,
      method: 'post',
      path: `/orchestrations/{name}/${segment}`,
      summary,
      params: ByName,
      conditional: true,
      answer: OrchestrationDraft,
      handle: async ({ tenant, caller, params, response }) =>
        tagged(response, await changeDraft(tenant, caller, params.name, action, ifMatch(response))),
    }),
  ),
  route({
    id: 'getStaleReferences',
    method: 'get',
    path: '/orchestrations/{name}/stale-references',
    summary: 'Compare each pin with its automation’s latest version',
    params: ByName,
    query: z.strictObject({ version: VersionInUrl.optional().describe('Default: the draft') }),
    answer: ReferenceReport,
    handle: ({ tenant, caller, params, query }) => reportReferences(tenant, caller, params.name, query.version),
  }),
  route({
    id: 'listOrchestrationVersions',
    method: 'get',
    path: '/orchestrations/{name}/versions',
    summary: 'List published versions, newest first',
    params: ByName,
    query: PageQuery,
    answer: pageOf(VersionSummary),
    handle: ({ tenant, caller, params, query }) => listVersions(tenant, caller, params.name, query),
  }),
  route({
    id: 'getOrchestrationVersion',
    method: 'get',
    path: '/orchestrations/{name}/versions/{version}',
    summary: 'Get a published version',
    params: ByName.extend({ version: VersionInUrl }),
    answer: OrchestrationVersion,
    handle: ({ tenant, caller, params }) => getVersion(tenant, caller, params.name, params.version),
  }),
  route({
    id: 'compareOrchestration',
    method: 'get',
    path: '/orchestrations/{name}/compare',
    summary: 'List what differs between two versions, or a version and the draft',
    params: ByName,
    query: ComparisonQuery,
    answer: Comparison,
    handle: ({ tenant, caller, params, query }) => compareVersions(tenant, caller, params.name, query),
  }),
];
