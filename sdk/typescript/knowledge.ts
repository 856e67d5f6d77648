import type {
  Collection,
  CollectionSpec,
  DocumentQuery,
  DocumentSummary,
  FoundPassages,
  GroundedReply,
  KbDocument,
  KnowledgeStatus,
  PassageSearch,
  Question,
  Upload,
} from '../../core/knowledge/schema.ts';
import type { Consolidation, FoundNotes, NewNote, Note, NoteQuery, NoteSearch } from '../../core/memory/schema.ts';
import type { Page } from '../../core/pages.ts';
import { path } from './transport.ts';
import type { RequestOptions, Transport } from './transport.ts';

export type { Collection, DocumentSummary, FoundPassages, GroundedReply, KbDocument, KnowledgeStatus, Upload };
export type { Consolidation, FoundNotes, NewNote, Note, NoteSearch };

export const memoryApi = (http: Transport) => ({
  add: (body: NewNote, options?: RequestOptions): Promise<Note> =>
    http.json('POST', '/memory/notes', { body, ...options }),
  list: (query?: Partial<NoteQuery>): Promise<Page<Note>> => http.json('GET', '/memory/notes', { query }),
  get: (id: string): Promise<Note> => http.json('GET', path`/memory/notes/${id}`),
  forget: (id: string): Promise<Note> => http.json('DELETE', path`/memory/notes/${id}`),
  search: (body: NoteSearch): Promise<FoundNotes> => http.json('POST', '/memory/search', { body }),
  consolidate: (body: Consolidation, options?: RequestOptions): Promise<Note> =>
    http.json('POST', '/memory/consolidate', { body, ...options }),
});

const documentPath = (collection: string, slug: string): string =>
  path`/kb/collections/${collection}/documents/${slug}`;

export const kbApi = (http: Transport) => ({
  status: (): Promise<KnowledgeStatus> => http.json('GET', '/kb/status'),
  search: (body: PassageSearch): Promise<FoundPassages> => http.json('POST', '/kb/search', { body }),
  ask: (body: Question, options?: RequestOptions): Promise<GroundedReply> =>
    http.json('POST', '/kb/ask', { body, ...options }),
  collections: {
    list: (): Promise<Page<Collection>> => http.json('GET', '/kb/collections'),
    save: (name: string, body: CollectionSpec = {}): Promise<Collection> =>
      http.json('PUT', path`/kb/collections/${name}`, { body }),
    delete: (name: string): Promise<Collection> => http.json('DELETE', path`/kb/collections/${name}`),
  },
  documents: {
    list: (collection: string, query?: Partial<DocumentQuery>): Promise<Page<DocumentSummary>> =>
      http.json('GET', path`/kb/collections/${collection}/documents`, { query }),
    save: (collection: string, slug: string, body: Upload): Promise<DocumentSummary> =>
      http.json('PUT', documentPath(collection, slug), { body }),
    get: (collection: string, slug: string): Promise<KbDocument> => http.json('GET', documentPath(collection, slug)),
    delete: (collection: string, slug: string): Promise<DocumentSummary> =>
      http.json('DELETE', documentPath(collection, slug)),
  },
});
