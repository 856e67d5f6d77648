import { z } from 'zod';
import { Timestamp } from '../time.ts';
import { SealedSearchMode } from './settings.ts';

export const SealingStatus = z
  .object({
    sealed: z.boolean(),
    master: z.string().nullable().describe('The master key that the answering process is set to use'),
    search: SealedSearchMode.nullable(),
    keys: z.array(
      z.object({
        version: z.int(),
        status: z.enum(['pending', 'current', 'retiring']),
        master: z.string().describe('The master key that wraps it'),
        created_at: Timestamp,
      }),
    ),
    rotation: z
      .object({
        stage: z.enum(['distributing', 'resealing']),
        waiting_for: z.int().describe('Live processes that have not unwrapped the new key'),
        table: z.string().nullable().describe('The one being resealed'),
        resealed: z.int().describe('Values so far'),
        unreadable: z.int().describe('Values that did not open, and were left as they were'),
      })
      .nullable(),
  })
  .meta({ id: 'SealingStatus' });
export type SealingStatus = z.infer<typeof SealingStatus>;

/** What a wrapped data key is bound to, so that it cannot be passed off as another tenant's or another version. */
export type KeyContext = Record<'tollgate_tenant' | 'tollgate_key_version', string>;

/** Wraps data keys. It may do outside I/O, so it is never used in a transaction. */
export interface MasterKey {
  /** For people. It holds nothing secret. */
  name: string;
  wrap(key: Buffer, context: KeyContext): Promise<string>;
  unwrap(wrapped: string, context: KeyContext): Promise<Buffer>;
}
