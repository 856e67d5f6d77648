import { sql } from 'kysely';
import type { Store } from '../store/store.ts';
import { median, sampled, timed } from './measure.ts';
import { emptyStore, STORES } from './stores.ts';

const SIZES = [10_000, 1_000_000];
const [BATCH, PAGE, SAMPLES] = [1000, 100, 9];
/** The events of one gated run. */
const RUN = `run.started step.succeeded step.succeeded step.waiting approval.requested run.waiting approval.approved
  run.running step.succeeded run.succeeded`.split(/\s+/);

/** Adds a batch in one commit, and gives its time. One event in 10,000 is of a rare type. */
const append = (store: Store, from: number, count: number) =>
  store.write(async (tx) => {
    for (let n = from; n < from + count; n++) {
      const run = Math.floor(n / RUN.length);
      const about = { run_id: `run_${run}`, goal_id: `goal_${Math.floor(run / 20)}`, actor: 'ada' };
      tx.emit(n % 10_000 === 9999 ? 'token.revoked' : RUN[n % RUN.length], about, { step_id: 'pay' });
    }
    return tx.at;
  });

async function measure(store: Store, size: number, times: string[]) {
  const page = async (filter: object, after = 0) =>
    median(await sampled(SAMPLES, () => timed(() => store.read.events.list(filter, after, PAGE))));
  const middle = times.length >> 1;
  return {
    'after a cursor': await page({}, size / 2),
    'of a run': await page({ run_id: `run_${size / 20}` }),
    'of a goal': await page({ goal_id: `goal_${size / 400}` }),
    'of a rare type': await page({ type: 'token.revoked' }),
    'of a rare family': await page({ type: 'token.*' }),
    'of a common family': await page({ type: 'run.*' }),
    'the latest window': await page({ since: times.at(-1) }),
    'an old window': await page({ since: times[middle], until: times[middle + 1] }),
    'the end of a window': await page({ until: times[middle] }, size / 2),
  };
}

/** Writing to the event log, and milliseconds for a page of it, at two sizes. Give `sqlite` or `postgres` for one. */
export async function events(kinds: string[] = []) {
  const results = {};
  for (const kind of kinds.length > 0 ? kinds : STORES) {
    const { store, close } = await emptyStore(kind);
    try {
      const times: string[] = [];
      for (const size of SIZES) {
        const commits: number[] = [];
        while (times.length * BATCH < size)
          commits.push(await timed(async () => times.push(await append(store, times.length * BATCH, BATCH))));
        if (kind === 'postgres') await sql`ANALYZE`.execute(store.backend.db);
        const column = { 'write 1,000': median(commits.slice(-SAMPLES)), ...(await measure(store, size, times)) };
        for (const [row, ms] of Object.entries(column)) (results[row] ??= {})[`${kind}, ${size}`] = ms;
      }
    } finally {
      await close();
    }
  }
  return results;
}
