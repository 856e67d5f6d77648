import {
  Import,
  IMPORT_LIMITS,
  ImportedRecord,
  ImportFile,
  ImportResult,
  RecordQuery,
} from '../../core/imports/schema.ts';
import { Confirmation, SuspendedItem } from '../../core/members/suspension.ts';
import { pageOf, PageQuery } from '../../core/pages.ts';
import { Sweep } from '../../core/retention/schema.ts';
import { importFile, listImported, listImports } from '../../services/storage/imports.ts';
import { confirmSuspendedItems, listSuspendedItems } from '../../services/storage/suspension.ts';
import { sweepNow } from '../../services/storage/sweep.ts';
import { closingOf } from '../closing.ts';
import { route } from '../route.ts';

export const storageRoutes = [
  route({
    id: 'importFile',
    method: 'post',
    path: '/imports',
    summary: 'Take a file of handoffs, sessions or events, whole and once',
    body: ImportFile,
    // As a JSON string, a file of JSON is at most twice as long.
    max_bytes: 2 * IMPORT_LIMITS.file_bytes + 1024 * 1024,
    answer: ImportResult,
    handle: ({ tenant, caller, body }) => importFile(tenant, caller, body),
  }),
  route({
    id: 'listImports',
    method: 'get',
    path: '/imports',
    summary: 'List the files that were imported, newest first',
    query: PageQuery,
    answer: pageOf(Import),
    handle: ({ tenant, caller, query }) => listImports(tenant, caller, query),
  }),
  route({
    id: 'listImportedRecords',
    method: 'get',
    path: '/imports/records',
    summary: 'List imported handoffs, sessions and events, in the order of their files',
    query: RecordQuery,
    answer: pageOf(ImportedRecord),
    handle: ({ tenant, caller, query }) => listImported(tenant, caller, query),
  }),
  route({
    id: 'listSuspendedItems',
    method: 'get',
    path: '/storage/suspended',
    summary: 'List the tokens, sessions, links, grants, triggers and MCP logins that a restore has suspended',
    answer: pageOf(SuspendedItem),
    handle: ({ tenant, caller }) => listSuspendedItems(tenant, caller),
  }),
  route({
    id: 'confirmSuspendedItems',
    method: 'post',
    path: '/storage/confirm',
    summary: 'Put suspended items back in force, and list them',
    body: Confirmation,
    answer: pageOf(SuspendedItem),
    handle: ({ tenant, caller, body }) => confirmSuspendedItems(tenant, caller, body),
  }),
  route({
    id: 'sweepStorage',
    method: 'post',
    path: '/storage/sweep',
    summary: 'Remove now what retention no longer keeps',
    answer: Sweep,
    handle: ({ tenant, caller, response }) => sweepNow(tenant, caller, closingOf(response)),
  }),
];
