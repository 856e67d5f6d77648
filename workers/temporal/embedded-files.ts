import { closeSync, existsSync, fstatSync, mkdirSync, openSync, readSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { CLOCK_TOLERANCE_MS } from '../clock.ts';

const SQLITE_HEADER = 'SQLite format 3\0';
/** SQLite's messages for a damaged file. The server reports them only in its log. */
const CORRUPTION = /database disk image is malformed|file is not a database|malformed database schema|no such table/;
const LOG_TAIL_BYTES = 65_536;

/** Reads up to `length` bytes from the start or the end of `file`. A missing file is empty. */
function readText(file: string, from: 'start' | 'end', length: number): string {
  if (!existsSync(file)) return '';
  const descriptor = openSync(file, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const buffer = Buffer.alloc(Math.min(size, length));
    readSync(descriptor, buffer, { position: from === 'start' ? 0 : size - buffer.length });
    return buffer.toString();
  } finally {
    closeSync(descriptor);
  }
}

/** The embedded server's directory. The store holds every fact, so a damaged database is discarded, not repaired. */
export class EmbeddedFiles {
  readonly database: string;
  readonly log: string;
  readonly #directory: string;
  /** Exists once a server has created the database's schema. */
  readonly #marker: string;
  /** Of the database that the running server has open. */
  #inode?: bigint;

  constructor(data_dir: string) {
    this.#directory = join(data_dir, 'temporal');
    this.database = join(this.#directory, 'temporal.db');
    this.log = join(this.#directory, 'server.log');
    this.#marker = join(this.#directory, 'has-served');
  }

  get isInitialized(): boolean {
    return existsSync(this.#marker);
  }

  /** Call it before each start of a server. */
  prepare(): void {
    // The server creates a schema only in a new file, so one killed during its first start would never start again.
    if (!this.isInitialized) this.discard();
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    this.#inode = undefined;
  }

  markServing(): void {
    this.#inode = this.#getInode();
    if (!this.isInitialized) writeFileAtomic.sync(this.#marker, '');
  }

  discard(): void {
    rmSync(this.#directory, { recursive: true, force: true });
  }

  /** Why the database cannot be used, if it cannot. */
  findDamage(): string | undefined {
    const inode = this.#getInode();
    if (inode === undefined) return 'its database is missing';
    if (inode !== (this.#inode ?? inode)) return 'its database was replaced';
    if (readText(this.database, 'start', SQLITE_HEADER.length) !== SQLITE_HEADER)
      return 'its database is empty or corrupt';
    return CORRUPTION.test(readText(this.log, 'end', LOG_TAIL_BYTES)) ? 'its database is corrupt' : undefined;
  }

  /** Whether the clock has been set back since the database was last written. */
  isFromFuture(): boolean {
    return [this.database, `${this.database}-wal`].some(
      (file) => (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() + CLOCK_TOLERANCE_MS,
    );
  }

  readLogStart(): string {
    return readText(this.log, 'start', 1000).trim();
  }

  #getInode(): bigint | undefined {
    return statSync(this.database, { bigint: true, throwIfNoEntry: false })?.ino;
  }
}
