import { z } from 'zod';
import { parseShape } from '../../core/documents/shape.ts';
import {
  Collection,
  CollectionSpec,
  DocumentQuery,
  DocumentSummary,
  FoundPassages,
  GroundedReply,
  KbDocument,
  KNOWLEDGE_LIMITS,
  KnowledgeStatus,
  PassageSearch,
  Question,
  Slug,
  Upload,
} from '../../core/knowledge/schema.ts';
import { Name } from '../../core/names.ts';
import { pageOf } from '../../core/pages.ts';
import { browser, deleteCollection, listCollections, saveCollection } from '../../services/knowledge/collections.ts';
import {
  deleteDocument,
  getDocument,
  listDocuments,
  saveDocument,
  searchPassages,
} from '../../services/knowledge/documents.ts';
import { ask } from '../../services/knowledge/ground.ts';
import { knowledgeStatus } from '../../services/knowledge/status.ts';
import { route } from '../route.ts';

const OneCollection = z.object({ collection: Name });
const OneDocument = OneCollection.extend({ slug: Slug.describe('Each "/" in it is sent as %2F') });
const [COLLECTION, DOCUMENT] = ['/kb/collections/{collection}', '/kb/collections/{collection}/documents/{slug}'];

export const knowledgeRoutes = [
  route({
    id: 'getKnowledgeStatus',
    method: 'get',
    path: '/kb/status',
    summary: 'Check that each knowledge base, and the embedding model, can be reached',
    answer: KnowledgeStatus,
    handle: ({ tenant, caller }) => knowledgeStatus(tenant, caller),
  }),
  route({
    id: 'listCollections',
    method: 'get',
    path: '/kb/collections',
    summary: 'List the collections that you see',
    answer: pageOf(Collection),
    handle: ({ tenant, caller }) => listCollections(tenant, browser(tenant, caller)),
  }),
  route({
    id: 'saveCollection',
    method: 'put',
    path: COLLECTION,
    summary: 'Make a collection, or replace its title and departments',
    // A name that cannot be is a mistake to explain here, not a thing that is missing.
    params: z.object({ collection: z.string() }),
    body: CollectionSpec,
    answer: Collection,
    handle: ({ tenant, caller, params, body }) =>
      saveCollection(tenant, caller, parseShape('The path', OneCollection, params).collection, body),
  }),
  route({
    id: 'deleteCollection',
    method: 'delete',
    path: COLLECTION,
    summary: 'Delete a collection and its documents',
    params: OneCollection,
    answer: Collection,
    handle: ({ tenant, caller, params }) => deleteCollection(tenant, caller, params.collection),
  }),
  route({
    id: 'listDocuments',
    method: 'get',
    path: `${COLLECTION}/documents`,
    summary: 'List a collection’s documents, by slug',
    params: OneCollection,
    query: DocumentQuery,
    answer: pageOf(DocumentSummary),
    handle: ({ tenant, caller, params, query }) =>
      listDocuments(tenant, browser(tenant, caller), params.collection, query),
  }),
  route({
    id: 'saveDocument',
    method: 'put',
    path: DOCUMENT,
    summary: 'Upload a document in Markdown, text, HTML or PDF, or replace it',
    params: OneCollection.extend({ slug: z.string() }),
    body: Upload,
    max_bytes: KNOWLEDGE_LIMITS.upload_bytes,
    answer: DocumentSummary,
    handle: ({ tenant, caller, params, body }) =>
      saveDocument(tenant, caller, parseShape('The path', OneDocument, params), body),
  }),
  route({
    id: 'getDocument',
    method: 'get',
    path: DOCUMENT,
    summary: 'Read a document’s text',
    params: OneDocument,
    answer: KbDocument,
    handle: ({ tenant, caller, params }) => getDocument(tenant, browser(tenant, caller), params),
  }),
  route({
    id: 'deleteDocument',
    method: 'delete',
    path: DOCUMENT,
    summary: 'Delete a document',
    params: OneDocument,
    answer: DocumentSummary,
    handle: ({ tenant, caller, params }) => deleteDocument(tenant, caller, params),
  }),
  route({
    id: 'searchKnowledge',
    method: 'post',
    path: '/kb/search',
    summary: 'Find passages in the collections that you see',
    body: PassageSearch,
    answer: FoundPassages,
    handle: ({ tenant, caller, body }) => searchPassages(tenant, browser(tenant, caller), body),
  }),
  route({
    id: 'askKnowledge',
    method: 'post',
    path: '/kb/ask',
    summary: 'Answer a question with sentences of whole documents, or refuse',
    body: Question,
    answer: GroundedReply,
    handle: ({ tenant, caller, body }) => ask(tenant, caller, body),
  }),
];
