import { z } from 'zod';
import { MEMORY_LIMITS, SearchMode, SearchText } from '../memory/schema.ts';
import { Label, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Timestamp } from '../time.ts';

export const KNOWLEDGE_LIMITS = {
  collections: 100,
  /** The request that carries a document. Base64 takes a quarter of it. */
  upload_bytes: 16 * 1024 * 1024,
  document_characters: 1_000_000,
  document_passages: 10_000,
  reading_seconds: 30,
  /** Fetched from each knowledge base for one question. */
  documents_per_answer: 3,
  sentences_per_answer: 3,
  answer_seconds: 60,
} as const;

export const Slug = z
  .string()
  .max(300)
  .regex(/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]*(\/[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]*)*$/u, {
    error: 'A slug is like guides/on-call.md: letters, digits, "_", "-", "." and spaces, with "/" between folders.',
  });

export const CollectionSpec = z.strictObject({
  title: Label.optional(),
  departments: z.array(Name).min(1).max(100).optional().describe('Only their members and admins see it. Default: all'),
});
export type CollectionSpec = z.infer<typeof CollectionSpec>;

export const Collection = z
  .object({
    name: Name,
    title: z.string(),
    departments: z.array(Name).nullable().describe('Null if every member sees it'),
    documents: z.int(),
  })
  .meta({ id: 'Collection' });
export type Collection = z.infer<typeof Collection>;

export const Format = z.enum(['markdown', 'text', 'html', 'pdf']);
export type Format = z.infer<typeof Format>;

export const Upload = z
  .strictObject({
    text: z.string().optional(),
    base64: z.base64().optional().describe('The file’s bytes, in place of `text`. A PDF needs this'),
    format: Format.optional().describe('Default: by the slug’s extension, or else markdown'),
    title: Label.optional().describe('Default: the document’s own, or else one made from its slug'),
  })
  .refine(({ text, base64 }) => (text === undefined) !== (base64 === undefined), {
    error: 'Give either `text` or `base64`.',
  });
export type Upload = z.infer<typeof Upload>;

const Place = z.object({ collection: Name, slug: Slug, title: z.string() });

export const DocumentSummary = Place.extend({
  format: Format,
  characters: z.int(),
  updated_by: Name,
  updated_at: Timestamp,
}).meta({ id: 'DocumentSummary' });
export type DocumentSummary = z.infer<typeof DocumentSummary>;

export const KbDocument = DocumentSummary.extend({
  text: z.string().describe('For HTML and PDF, the text that was read from the file'),
}).meta({ id: 'KbDocument' });
export type KbDocument = z.infer<typeof KbDocument>;

export const DocumentQuery = PageQuery.extend({
  cursor: Slug.optional().describe('The `next_cursor` of the page before'),
  folder: Slug.optional().describe('Only the documents under it, at any depth'),
});
export type DocumentQuery = z.infer<typeof DocumentQuery>;

const OnlyCollections = z.array(Name).max(100).optional().describe('Only these. Default: all that you see');

export const PassageSearch = SearchText.extend({ collections: OnlyCollections });
export type PassageSearch = z.infer<typeof PassageSearch>;

export const FoundPassages = z
  .object({ items: z.array(Place.extend({ text: z.string() })).describe('Best first'), mode: SearchMode })
  .meta({ id: 'FoundPassages' });
export type FoundPassages = z.infer<typeof FoundPassages>;

export const Question = z.strictObject({
  question: z.string().min(1).max(MEMORY_LIMITS.query_characters),
  bases: z.array(Name).min(1).max(20).optional().describe('`kb` and names under `knowledge.servers`. Default: `kb`'),
  collections: OnlyCollections,
});
export type Question = z.infer<typeof Question>;

export const GroundedReply = z
  .object({
    outcome: z.enum(['answered', 'unsupported', 'unfetchable', 'unavailable']),
    text: z.string().describe('The whole reply or refusal, safe to show in a channel'),
    sentences: z.array(z.string()),
    sources: z.array(z.string()).describe('Titles, never paths or ids'),
    tools_used: z.array(z.string()),
  })
  .meta({ id: 'GroundedReply' });
export type GroundedReply = z.infer<typeof GroundedReply>;

export const KnowledgeStatus = z
  .object({
    ok: z.boolean().describe('Whether everything below is reachable'),
    bases: z.array(z.object({ name: z.string(), reachable: z.boolean(), error: z.string().optional() })),
    embeddings: z
      .object({
        model: z.string(),
        reachable: z.boolean(),
        error: z.string().optional(),
        is_indexing: z.boolean().describe('Some text can so far be found only by keyword'),
      })
      .nullable()
      .describe('Null if search is by keyword'),
  })
  .meta({ id: 'KnowledgeStatus' });
export type KnowledgeStatus = z.infer<typeof KnowledgeStatus>;
