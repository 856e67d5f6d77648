import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../core/errors.ts';
import type { SealingStatus } from '../../core/sealing/schema.ts';
import { newKeyFileText } from '../../tools/sealing/key-file.ts';
import { readOrCreateSecret } from '../../workers/storage/secret-files.ts';
import { connect } from '../connection.ts';
import { print, say, table } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

const FOLLOW_MS = 500;

export function generate(options: GlobalOptions, name: string): void {
  const [file, text] = [resolve(name), newKeyFileText()];
  if (readOrCreateSecret(file, () => text) !== text)
    throw new Refusal('conflict', `${file} exists, and a store may depend on it. Name a new file.`);
  print(options, { file }, () => [
    `Wrote ${file}. Keep a copy apart from the store's backups: without it, nothing can be read.`,
    `To use it, add to tollgate.yaml:  sealing: { key_file: ${JSON.stringify(file)} }`,
  ]);
}

function progressOf({ stage, waiting_for, table, resealed }: NonNullable<SealingStatus['rotation']>): string {
  if (stage === 'resealing') return `Resealing${table ? ` ${table}` : ''}: ${resealed} values so far.`;
  return `Handing out the new data key. Processes that have yet to unwrap it: ${waiting_for}.`;
}

function show(options: GlobalOptions, status: SealingStatus): void {
  const { sealed, master, search, keys, rotation } = status;
  const rows = keys.map((key) => [String(key.version), key.status, key.master, key.created_at]);
  print(options, status, () =>
    sealed
      ? [
          `Sealed. Master key: ${master ?? ''}. Search: ${search ?? ''}.`,
          ...table(['DATA KEY', 'STATUS', 'WRAPPED BY', 'MADE'], rows),
          ...(rotation ? [progressOf(rotation)] : []),
          ...(keys.some((key) => key.master !== master)
            ? ['`tollgate keys rewrap` moves them to the master key.']
            : []),
        ]
      : ['Not sealed: the config has no `sealing`.'],
  );
}

export async function status(options: GlobalOptions): Promise<void> {
  show(options, await (await connect(options)).sealing.status());
}

export async function rewrap(options: GlobalOptions): Promise<void> {
  show(options, await (await connect(options)).sealing.rewrap());
}

/** Exits with 1 if some values did not open. */
export async function rotate(options: GlobalOptions & { detach?: boolean }): Promise<number> {
  const client = await connect(options);
  let now = await client.sealing.rotate();
  for (let said = ''; now.rotation && !options.detach; now = await client.sealing.status()) {
    if (said !== progressOf(now.rotation)) say(options, (said = progressOf(now.rotation)));
    await sleep(FOLLOW_MS);
  }
  show(options, now);
  if (now.rotation) return 0;
  const { items } = await client.events.list({ type: 'sealing.rotated', since: now.keys[0]?.created_at });
  const unreadable = Number(items.at(-1)?.data.unreadable ?? 0);
  if (unreadable > 0) say(options, `Values that did not open, and were left as they were: ${unreadable}.`);
  return Math.sign(unreadable);
}
