import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Refusal } from '../../core/errors.ts';
import * as backups from '../../store/transfer/backup.ts';
import { rowsIn } from '../../store/transfer/copy.ts';
import type { Report } from '../../store/transfer/copy.ts';
import type { Contents } from '../../store/transfer/journal.ts';
import { moveStore, reclaimStore } from '../../store/transfer/move.ts';
import { placesOf } from '../../workers/config/places.ts';
import { configured, locate, requireExisting, whileLocked, whileReading } from '../../workers/storage/stores.ts';
import { commandLine } from '../connection.ts';
import { print } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

const PROGRESS_EVERY_MS = 2000;

/** A line on stderr for each stage, and one now and then within a stage. */
function progress(): Report {
  let last = { stage: '', at: 0 };
  return ({ stage, table, rows, total }) => {
    if (stage === last.stage && Date.now() < last.at + PROGRESS_EVERY_MS) return;
    last = { stage, at: Date.now() };
    process.stderr.write(`${stage}${table ? ` ${table}: ${rows} of ${total} rows` : '…'}\n`);
  };
}

const sizeOf = (contents: Contents): string =>
  `${rowsIn(contents)} rows of ${contents.tenant_ids.length} tenant${contents.tenant_ids.length === 1 ? '' : 's'}`;

const heldAdvice = (options: GlobalOptions): string =>
  `Its next server pauses all open work, which may have gone further than the store knows. Check it, then run \`${commandLine(options, 'storage resume')}\`.`;

export async function migrate(
  options: GlobalOptions & { from: string; to: string; fromSchema?: string; toSchema?: string },
): Promise<void> {
  const { data_dir } = placesOf(options);
  const from = requireExisting(locate(options.from, data_dir, options.fromSchema));
  const to = locate(options.to, data_dir, options.toSchema);
  if (from.label === to.label) throw new Refusal('invalid', `--from and --to are both ${to.label}.`);
  const contents = await whileLocked(from, (source) =>
    whileLocked(to, (target) => moveStore(source, target, to.label, progress())),
  );
  print(options, { from: from.label, to: to.label, ...contents }, () => [
    `Moved ${sizeOf(contents)} to ${to.label}. Every table’s count and fingerprint match.`,
    'url' in to
      ? `Serve it with TOLLGATE_DATABASE_URL${to.schema ? ' and TOLLGATE_DATABASE_SCHEMA' : ''} set to it.`
      : 'Serve it from that data folder, with TOLLGATE_DATABASE_URL unset.',
    `${from.label} keeps its rows, and no server will start on it.`,
  ]);
}

export async function backUp(options: GlobalOptions, given: string): Promise<void> {
  const [file, store] = [resolve(given), requireExisting(configured(placesOf(options).data_dir))];
  if (!statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory())
    throw new Refusal('not_found', `There is no folder ${dirname(file)}.`);
  const { at, contents } = await whileReading(store, (source) => backups.backUp(source, file, progress()));
  print(options, { file, taken_at: at, ...contents }, () => [
    `Wrote ${sizeOf(contents)} to ${file}, as of ${at}.`,
    'It holds no signing key, sealing key, admin token, config or workspace file. Keep those apart.',
  ]);
}

export async function restore(options: GlobalOptions & { hold: boolean }, file: string): Promise<void> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new Refusal('not_found', `There is no file ${file}.`);
  const [source, to] = [backups.openForReading(file), configured(placesOf(options).data_dir)];
  try {
    const backup = await backups.checkBackup(source);
    await whileLocked(to, (target) => backups.restore(source, backup, target, options.hold, progress()));
    print(options, { to: to.label, taken_at: backup.at, held: options.hold, ...backup.contents }, () => [
      `Restored ${sizeOf(backup.contents)} to ${to.label}, as of ${backup.at}.`,
      ...(options.hold ? [heldAdvice(options)] : []),
    ]);
  } finally {
    await source.db.destroy();
  }
}

export async function reclaim(options: GlobalOptions): Promise<void> {
  const store = requireExisting(configured(placesOf(options).data_dir));
  await whileLocked(store, reclaimStore);
  print(options, { store: store.label, held: true }, () => [`${store.label} can be served.`, heldAdvice(options)]);
}
