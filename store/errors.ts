import { codeOf, Unavailable } from '../core/errors.ts';

/** SQLite result codes, with their extended forms, for a lock, a full disk, an I/O error or a lack of memory. */
const TRANSIENT_SQLITE_CODE = /^SQLITE_(BUSY|LOCKED|FULL|IOERR|NOMEM|CANTOPEN|READONLY)/;

/** Whether the same transaction can succeed later. The PostgreSQL pool reports each such error as `Unavailable`. */
export const isTransientStoreError = (error: unknown): boolean =>
  error instanceof Unavailable || TRANSIENT_SQLITE_CODE.test(String(codeOf(error)));
