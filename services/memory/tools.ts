import { z } from 'zod';
import { NewNote, NoteQuery, NoteSearch } from '../../core/memory/schema.ts';
import { Id } from '../../core/names.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Tenant } from '../tenant.ts';
import { memberTool, READ } from './member-tool.ts';
import { addNote, forgetNote, getNote, listNotes } from './notes.ts';
import { searchMemory } from './search.ts';

const OneNote = z.strictObject({ id: Id });

export const memoryTools = (server: () => Tenant): Tool[] => [
  memberTool(server, {
    name: 'memory.search',
    description: 'Searches the notes that this member may read, and gives { items }, best first.',
    declared: READ,
    input: NoteSearch,
    call: searchMemory,
  }),
  memberTool(server, {
    name: 'memory.list',
    description: 'Lists the notes that this member may read, newest first, and gives { items, next_cursor }.',
    declared: READ,
    input: NoteQuery.extend({ limit: z.int().min(1).max(50).default(20) }),
    call: listNotes,
  }),
  memberTool(server, {
    name: 'memory.get',
    description: 'Gives one note.',
    declared: READ,
    input: OneNote,
    call: (tenant, caller, { id }) => getNote(tenant, caller, id),
  }),
  memberTool(server, {
    name: 'memory.store',
    description: 'Keeps a note for later, and gives it. It is private to this member unless `scope` says otherwise.',
    declared: {
      effect: 'write',
      by: 'Tollgate',
      idempotent: true,
      release: {
        reason: 'it is a private note of the member’s own',
        applies: ({ scope = 'private' }) => scope === 'private',
      },
    },
    input: NewNote,
    call: addNote,
  }),
  memberTool(server, {
    name: 'memory.forget',
    description: 'Deletes a note for good, and gives { id }.',
    declared: { effect: 'write', by: 'Tollgate' },
    input: OneNote,
    call: async (tenant, caller, { id }) => ({ id: (await forgetNote(tenant, caller, id)).id }),
  }),
];
