import { z } from 'zod';
import { JsonObject } from '../json.ts';
import { Label, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Timestamp } from '../time.ts';

export const IMPORT_LIMITS = { file_bytes: 16 * 1024 * 1024, records: 20_000 } as const;

export const RecordKind = z.enum(['handoff', 'session', 'event']);
export type RecordKind = z.infer<typeof RecordKind>;

/** Why a file was not taken. A refusal carries it as `quarantine`. */
export type Objection = 'corrupt' | 'foreign' | 'conflicting' | 'escaping' | 'too_large';

const Digest = z.string().regex(/^sha256:[\da-f]{64}$/, { error: 'Use a digest from an earlier answer.' });

export const ImportFile = z.strictObject({
  name: Label.describe('The file’s name, for the record'),
  text: z.string().describe('The file’s content: JSON or JSON lines'),
});
export type ImportFile = z.infer<typeof ImportFile>;

export const Import = z
  .object({
    digest: Digest.describe('Of the file’s text as UTF-8'),
    name: z.string(),
    added: z.object({ handoff: z.int(), session: z.int(), event: z.int() }),
    known: z.int().describe('Records that had been imported before, with the same content'),
    imported_by: Name,
    imported_at: Timestamp,
  })
  .meta({ id: 'Import' });
export type Import = z.infer<typeof Import>;

export const ImportResult = Import.extend({
  replayed: z.boolean().describe('The same text had been imported before, and nothing was added'),
}).meta({ id: 'ImportResult' });
export type ImportResult = z.infer<typeof ImportResult>;

export const ImportedRecord = z
  .object({
    kind: RecordKind,
    id: Label,
    run_id: Label.nullable().describe('As the record names it. It is no run of this server'),
    imported: z.literal(true),
    import_digest: Digest,
    record: JsonObject.describe('As it was in the file. Nothing in it is acted on'),
  })
  .meta({ id: 'ImportedRecord' });
export type ImportedRecord = z.infer<typeof ImportedRecord>;

export const RecordQuery = PageQuery.extend({
  kind: RecordKind.optional(),
  id: Label.optional(),
  run_id: Label.optional(),
});
export type RecordQuery = z.infer<typeof RecordQuery>;
