import type { Import, ImportedRecord, ImportFile, ImportResult, RecordQuery } from '../../core/imports/schema.ts';
import type { Confirmation, SuspendedItem } from '../../core/members/suspension.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import type { Sweep } from '../../core/retention/schema.ts';
import type { RequestOptions, Transport } from './transport.ts';

export const storageApi = (http: Transport) => ({
  /** The same text again adds nothing. A refusal's `problem.quarantine` says what kind of fault the file has. */
  import: (body: ImportFile, options?: RequestOptions): Promise<ImportResult> =>
    http.json('POST', '/imports', { body, ...options }),
  imports: (query?: Partial<PageQuery>): Promise<Page<Import>> => http.json('GET', '/imports', { query }),
  imported: (query?: Partial<RecordQuery>): Promise<Page<ImportedRecord>> =>
    http.json('GET', '/imports/records', { query }),
  /** What a restore has suspended until an admin confirms it. */
  listSuspended: (): Promise<Page<SuspendedItem>> => http.json('GET', '/storage/suspended'),
  confirm: (body: Confirmation, options?: RequestOptions): Promise<Page<SuspendedItem>> =>
    http.json('POST', '/storage/confirm', { body, ...options }),
  sweep: (options?: RequestOptions): Promise<Sweep> => http.json('POST', '/storage/sweep', options),
});
