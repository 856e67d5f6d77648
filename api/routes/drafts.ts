import { Draft, DraftQuery, DraftText } from '../../core/drafts/schema.ts';
import { pageOf } from '../../core/pages.ts';
import {
  answerDraft,
  cancelDraft,
  confirmDraft,
  getDraft,
  listDrafts,
  startDraft,
} from '../../services/drafts/drafts.ts';
import { ById, route } from '../route.ts';

export const draftRoutes = [
  route({
    id: 'startAutomationDraft',
    method: 'post',
    path: '/drafts',
    summary: 'Start the draft of a scheduled automation from a sentence',
    body: DraftText,
    status: 201,
    answer: Draft,
    handle: ({ tenant, caller, body }) => startDraft(tenant, caller, body),
  }),
  route({
    id: 'listAutomationDrafts',
    method: 'get',
    path: '/drafts',
    summary: 'List the pending drafts, newest first',
    query: DraftQuery,
    answer: pageOf(Draft),
    handle: ({ tenant, caller, query }) => listDrafts(tenant, caller, query),
  }),
  route({
    id: 'previewAutomationDraft',
    method: 'get',
    path: '/drafts/{id}',
    summary: 'Get a draft, with its question or its preview and next firings',
    params: ById,
    answer: Draft,
    handle: ({ tenant, caller, params }) => getDraft(tenant, caller, params.id),
  }),
  route({
    id: 'answerAutomationDraft',
    method: 'post',
    path: '/drafts/{id}/answer',
    summary: 'Answer a draft’s question',
    params: ById,
    body: DraftText,
    answer: Draft,
    handle: ({ tenant, caller, params, body }) => answerDraft(tenant, caller, params.id, body.text),
  }),
  route({
    id: 'confirmAutomationDraft',
    method: 'post',
    path: '/drafts/{id}/confirm',
    summary: 'Make an active automation of a draft that is ready',
    params: ById,
    answer: Draft,
    handle: ({ tenant, caller, params }) => confirmDraft(tenant, caller, params.id),
  }),
  route({
    id: 'cancelAutomationDraft',
    method: 'post',
    path: '/drafts/{id}/cancel',
    summary: 'Cancel a draft',
    params: ById,
    answer: Draft,
    handle: ({ tenant, caller, params }) => cancelDraft(tenant, caller, params.id),
  }),
];
