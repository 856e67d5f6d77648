import { z } from 'zod';
import { Id, Label, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Timestamp } from '../time.ts';

export const MEMORY_LIMITS = {
  note_characters: 8000,
  query_characters: 4000,
  /** Of a longer query, only the first so many distinct terms count. */
  query_terms: 32,
  results: 50,
  sources: 200,
  /** A summary of summaries names this many of the notes behind it. */
  ancestors: 1000,
} as const;

export const Scope = z
  .string()
  .regex(/^(private|tenant|(department|member):[\p{L}\p{N}_.@-]{1,100})$/u, {
    error: 'A scope is private, tenant or department:NAME.',
  })
  .describe('`private` (shown as `member:NAME`), `department:NAME` or `tenant`');

const Text = z
  .string()
  .max(MEMORY_LIMITS.note_characters)
  .regex(/\S/, { error: 'There is no text.' })
  .refine((text) => !/[\0\p{Cs}]/u.test(text), { error: 'Text may hold no NUL and no half of a character.' });

export const NewNote = z.strictObject({
  text: Text,
  title: Label.optional(),
  scope: Scope.optional().describe('`private` (the default), `department:NAME` or `tenant`'),
  origin: Label.optional().describe('Where it came from, such as a conversation’s id. Lists filter by it'),
});
export type NewNote = z.infer<typeof NewNote>;

export const Note = z
  .object({
    id: Id,
    scope: Scope,
    title: z.string().nullable(),
    text: z.string(),
    origin: z.string().nullable(),
    source_ids: z.array(Id).describe('The notes that this summary replaced'),
    created_by: Name,
    created_at: Timestamp,
  })
  .meta({ id: 'Note' });
export type Note = z.infer<typeof Note>;

export const Consolidation = NewNote.omit({ scope: true }).extend({
  source_ids: z.array(Id).min(1).max(MEMORY_LIMITS.sources).describe('Notes of one scope, which the summary keeps'),
});
export type Consolidation = z.infer<typeof Consolidation>;

export const SearchText = z.strictObject({
  query: z.string().min(1).max(MEMORY_LIMITS.query_characters).describe('Plain words. Nothing in it is an operator'),
  limit: z.int().min(1).max(MEMORY_LIMITS.results).optional().describe('Default: 10'),
});

export const NoteSearch = SearchText.extend({
  scopes: z.array(Scope).max(100).optional().describe('Only these of your scopes. Default: all of them'),
});
export type NoteSearch = z.infer<typeof NoteSearch>;

export const SearchMode = z
  .enum(['keyword', 'hybrid'])
  .describe('`keyword` if no embedding model is set, or it failed');
export type SearchMode = z.infer<typeof SearchMode>;

export const FoundNotes = z
  .object({ items: z.array(Note).describe('Best first'), scopes_queried: z.array(Scope), mode: SearchMode })
  .meta({ id: 'FoundNotes' });
export type FoundNotes = z.infer<typeof FoundNotes>;

export const NoteQuery = PageQuery.extend({
  cursor: Id.optional().describe('The `next_cursor` of the page before'),
  scope: Scope.optional(),
  origin: Label.optional(),
});
export type NoteQuery = z.infer<typeof NoteQuery>;
