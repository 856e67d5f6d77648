import { Consolidation, FoundNotes, NewNote, Note, NoteQuery, NoteSearch } from '../../core/memory/schema.ts';
import { pageOf } from '../../core/pages.ts';
import { addNote, consolidate, forgetNote, getNote, listNotes } from '../../services/memory/notes.ts';
import { direct, searchMemory } from '../../services/memory/search.ts';
import { ById, route } from '../route.ts';

export const memoryRoutes = [
  route({
    id: 'addNote',
    method: 'post',
    path: '/memory/notes',
    summary: 'Keep a note in one of your scopes',
    body: NewNote,
    status: 201,
    answer: Note,
    handle: ({ tenant, caller, body }) => addNote(tenant, direct(tenant, caller), body),
  }),
  route({
    id: 'listNotes',
    method: 'get',
    path: '/memory/notes',
    summary: 'List the notes in your scopes, newest first',
    query: NoteQuery,
    answer: pageOf(Note),
    handle: ({ tenant, caller, query }) => listNotes(tenant, direct(tenant, caller), query),
  }),
  route({
    id: 'getNote',
    method: 'get',
    path: '/memory/notes/{id}',
    summary: 'Read a note',
    params: ById,
    answer: Note,
    handle: ({ tenant, caller, params }) => getNote(tenant, direct(tenant, caller), params.id),
  }),
  route({
    id: 'forgetNote',
    method: 'delete',
    path: '/memory/notes/{id}',
    summary: 'Delete a note',
    params: ById,
    answer: Note,
    handle: ({ tenant, caller, params }) => forgetNote(tenant, direct(tenant, caller), params.id),
  }),
  route({
    id: 'searchMemory',
    method: 'post',
    path: '/memory/search',
    summary: 'Search the notes in your scopes',
    body: NoteSearch,
    answer: FoundNotes,
    handle: ({ tenant, caller, body }) => searchMemory(tenant, direct(tenant, caller), body),
  }),
  route({
    id: 'consolidateMemory',
    method: 'post',
    path: '/memory/consolidate',
    summary: 'Replace notes of one scope with their summary',
    body: Consolidation,
    status: 201,
    answer: Note,
    handle: ({ tenant, caller, body }) => consolidate(tenant, direct(tenant, caller), body),
  }),
];
