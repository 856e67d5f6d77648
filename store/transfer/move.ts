import { Refusal } from '../../core/errors.ts';
import { newId } from '../../core/names.ts';
import { timestamp } from '../../core/time.ts';
import type { Backend } from '../backend.ts';
import { copy, requireStore, survey } from './copy.ts';
import type { Report } from './copy.ts';
import { readJournal, requireUsable, writeJournal } from './journal.ts';
import type { Contents, Journal, Source } from './journal.ts';

// Whoever calls these holds each store's lock.

const countersOf = async ({ db }: Pick<Source, 'db'>): Promise<string> =>
  JSON.stringify(await db.selectFrom('tenants').selectAll().orderBy('id').execute());

/** The source is given up before the target is opened, so at no moment can both be served. */
export async function moveStore(source: Backend, target: Backend, to: string, report: Report): Promise<Contents> {
  await requireStore(source);
  const [ofSource, ofTarget] = [await readJournal(source), await readJournal(target)];
  const isCopied = ofSource?.state === 'moved' && ofSource.id === ofTarget?.id;
  if (!isCopied) requireUsable(ofSource);
  report({ stage: 'reading' });
  const counters = await countersOf(source);
  const contents = await survey(source);
  if (isCopied && ofTarget.state !== 'filling') return contents;

  const { id } = isCopied ? ofSource : await copy(source, contents, target, report);
  const done = { id, at: timestamp(Date.now()), restored: ofSource?.restored };
  await source.transact(async (db) => {
    // A server that had lost its connection held no lock, and may have come back.
    if ((await countersOf({ db })) !== counters)
      throw new Refusal(
        'conflict',
        'The source changed during the copy. Stop every server, and run the command again.',
      );
    await writeJournal(db, { ...done, state: 'moved', to });
  });
  await target.transact((db) => writeJournal(db, { ...done, state: 'ready' }));
  return contents;
}

/** Declares a store to be older than what has happened. Its next server holds its open work, as after a restore. */
export async function reclaimStore(store: Backend): Promise<void> {
  await requireStore(store);
  const found = await readJournal(store);
  if (found?.state !== 'moved') requireUsable(found);
  const now = Date.now();
  const id = newId('trf', now);
  const restored = { id, as_of: found?.state === 'moved' ? found.at : null };
  const journal: Journal = { state: 'ready', id, at: timestamp(now), restored };
  await store.transact((db) => writeJournal(db, journal));
}
