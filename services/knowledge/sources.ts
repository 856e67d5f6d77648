import { z } from 'zod';
import { BUILT_IN } from '../../core/knowledge/bases.ts';
import { DocumentQuery, PassageSearch, Slug } from '../../core/knowledge/schema.ts';
import { Name } from '../../core/names.ts';
import { fixedSource } from '../../tools/tool.ts';
import type { Tool, ToolSource } from '../../tools/tool.ts';
import { memberTool, READ } from '../memory/member-tool.ts';
import { memoryTools } from '../memory/tools.ts';
import type { Tenant } from '../tenant.ts';
import { listCollections } from './collections.ts';
import { getDocument, listDocuments, searchPassages } from './documents.ts';

const kbTools = (server: () => Tenant): Tool[] => [
  memberTool(server, {
    name: 'kb.search',
    description: 'Searches the knowledge base, and gives { items }: passages, each with its collection and slug.',
    declared: READ,
    input: PassageSearch,
    call: searchPassages,
  }),
  memberTool(server, {
    name: 'kb.get_document',
    description: 'Gives a whole document of the knowledge base, with its { title, text }.',
    declared: READ,
    input: z.strictObject({ collection: Name, slug: Slug }),
    call: getDocument,
  }),
  memberTool(server, {
    name: 'kb.list_collections',
    description: 'Lists the collections of the knowledge base, and gives { items }.',
    declared: READ,
    input: z.strictObject({}),
    call: listCollections,
  }),
  memberTool(server, {
    name: 'kb.list_documents',
    description: 'Lists the documents of a collection, and gives { items, next_cursor }.',
    declared: READ,
    input: DocumentQuery.extend({ collection: Name }),
    call: (tenant, caller, { collection, ...query }) => listDocuments(tenant, caller, collection, query),
  }),
];

/** `memory.*` and `kb.*`, by prefix. `tenant` throws without a server, so only a call may use it. */
export const knowledgeSources = (tenant: () => Tenant): [string, ToolSource][] => [
  ['memory', fixedSource(memoryTools(tenant))],
  [BUILT_IN, fixedSource(kbTools(tenant))],
];
