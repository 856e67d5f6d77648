import { setImmediate as breathe } from 'node:timers/promises';
import { errandOwner } from '../../core/agents/errands.ts';
import type { ApprovalState } from '../../core/approvals/schema.ts';
import { timestamp } from '../../core/time.ts';
import { idsIn } from '../../store/tables/finished-work.ts';
import type { KeyRow, Work } from '../../store/tables/finished-work.ts';
import type { Queries } from '../../store/transaction.ts';
import { BATCH } from './sweeper.ts';
import type { Sweeper } from './sweeper.ts';

/** How many pieces of work share a commit. */
const AT_ONCE = 10;
const END_OF_TIME = '9999-12-31T23:59:59.999Z';

/** A stored answer is an id, or a short text that holds some. */
const idsMentioned = (answer: string): string[] => answer.match(/\b[a-z]+_[\w-]+/g) ?? [];

/** With `pins`, it also notes what the remaining keys and the seen deliveries point at. */
export async function sweepKeys(sweeper: Sweeper, cutoff: number | undefined, pins: boolean): Promise<void> {
  const { store, open, pinned, removed, signal } = sweeper;
  const { finished } = store.read.retention;
  const before = timestamp(cutoff ?? 0);
  for (let last: KeyRow | undefined; ; last = await breathe(last, { signal })) {
    const keys = await finished.keysBefore(pins ? END_OF_TIME : before, last, BATCH);
    if (!(last = keys.at(-1))) break;
    const expired: string[] = [];
    for (const { key, resource_id, created_at } of keys) {
      const ids = idsMentioned(resource_id);
      if (created_at < before && !ids.some((id) => open.has(id))) expired.push(key);
      else if (pins) for (const id of ids) pinned.add(id);
    }
    if (expired.length > 0)
      removed.idempotency_keys += await store.write((tx) => tx.retention.finished.removeKeys(expired, before));
  }
  if (!pins) return;
  for await (const digests of sweeper.walk('seen_deliveries'))
    for (const id of (await finished.receptions(digests)).flatMap(idsMentioned)) pinned.add(id);
}

export async function sweepGrants(sweeper: Sweeper, before: string): Promise<void> {
  const { store, pinned, removed } = sweeper;
  for await (const ids of sweeper.walk('grants')) {
    const expired: string[] = [];
    for (const id of ids) {
      const grant = await store.read.grants.find(id);
      if (grant && (grant.expires_at >= before || pinned.has(id))) pinned.add(grant.approval_id);
      else expired.push(id);
    }
    if (expired.length > 0) removed.grants += await store.write((tx) => tx.retention.finished.removeGrants(expired));
  }
}

export async function sweepNotes(sweeper: Sweeper, cutoff: number): Promise<void> {
  const { store, pinned, removed } = sweeper;
  for await (const ids of sweeper.walk('chunks')) {
    const old = async ({ retention }: Queries): Promise<string[]> =>
      (await retention.finished.notesBefore(ids, cutoff)).filter((id) => !pinned.has(id));
    if ((await old(store.read)).length === 0) continue;
    removed.notes += await store.write(async (tx) => {
      const notes = await old(tx);
      if (notes.length > 0) await tx.memory.remove(notes);
      return notes.length;
    });
  }
}

export async function sweepFinished(sweeper: Sweeper, before: string): Promise<void> {
  const { store, open, removed } = sweeper;
  const { approvals, retention } = store.read;
  for (const table of ['goals', 'runs'] as const) {
    for await (const ids of sweeper.walk(table)) {
      // A conversation or a plan may have yet to read the answer of its model call.
      const quiet = (await retention.finished.quiet(table, ids, before)).filter(
        (id) => !open.has(errandOwner(id) ?? ''),
      );
      removed[table] += await removeEach(sweeper, quiet, async ({ retention: { finished } }, id) =>
        (await finished.quiet(table, [id], before)).length > 0 ? finished.workOf(table, id) : undefined,
      );
    }
  }
  for await (const ids of sweeper.walk('approvals')) {
    const lone = await approvals.states(await retention.finished.loneApprovals(ids));
    const firsts = lone.filter((one) => one.automation === null && !one.supersedes && isSettledBefore(one, before));
    removed.approvals += await removeEach(sweeper, firsts, (tx, { id }) => withEdits(tx, id, before));
  }
}

const isSettledBefore = ({ winning_decision }: ApprovalState, before: string): boolean =>
  winning_decision !== null && winning_decision.decided_at < before;

async function withEdits(from: Queries, id: string, before: string): Promise<Work | undefined> {
  const [approval] = await from.approvals.states([id]);
  if (!approval || !isSettledBefore(approval, before)) return undefined;
  const alone = { goals: [], runs: [], approvals: [], waits: [], handoffs: [], label: approval.run_id };
  const later = approval.superseded_by ? await withEdits(from, approval.superseded_by, before) : alone;
  return later && { ...later, approvals: [id, ...later.approvals] };
}

/** `find` runs inside the write, and gives nothing if the work is gone or has come back to life. */
async function removeEach<Candidate>(
  { store, pinned, signal }: Sweeper,
  candidates: Candidate[],
  find: (from: Queries, candidate: Candidate) => Promise<Work | undefined>,
): Promise<number> {
  const remove = (candidate: Candidate): Promise<boolean> =>
    store.write(async (tx) => {
      const work = await find(tx, candidate);
      if (!work || idsIn(work).some((id) => pinned.has(id)) || (await tx.retention.finished.isBusy(work))) return false;
      await tx.retention.finished.remove(work);
      return true;
    });
  let count = 0;
  for (let from = 0; from < candidates.length; from += AT_ONCE) {
    signal.throwIfAborted();
    count += (await Promise.all(candidates.slice(from, from + AT_ONCE).map(remove))).filter(Boolean).length;
  }
  return count;
}
