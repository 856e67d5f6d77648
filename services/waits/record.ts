import type { Config } from '../../core/config/schema.ts';
import type { JsonObject } from '../../core/json.ts';
import { notFound } from '../../core/errors.ts';
import { wakes } from '../../core/triggers/delivery.ts';
import { agedWait, ended, keeperOfWait } from '../../core/waits/lifecycle.ts';
import type { NewWait } from '../../core/waits/render.ts';
import type { WaitState } from '../../core/waits/wait.ts';
import type { WaitFilter } from '../../store/tables/waits.ts';
import { yieldIfBusy } from '../../store/time-slice.ts';
import type { Transaction } from '../../store/transaction.ts';
import { ageApproval, openApproval, withdrawApproval } from '../approvals/record.ts';
import { remindInChat } from './remind.ts';

// Every change to a wait goes through this file, for steps and for nodes alike.

function announce(tx: Transaction, type: string, wait: WaitState, more: JsonObject = {}): number {
  const { id: wait_id, kind, run_id, goal_id, approval_id, step_id, item, ended_by: actor } = wait;
  const data = { wait_id, kind, step_id, ...(item !== null && { item }), ...more };
  return tx.emit(`wait.${type}`, { actor, run_id, goal_id, approval_id }, data);
}

async function endWait(tx: Transaction, wait: WaitState): Promise<WaitState> {
  await tx.waits.save(wait);
  announce(tx, wait.status, wait, wait.status === 'timed_out' ? { on_timeout: wait.on_timeout } : {});
  return wait;
}

/** Ends a wait with the answer that it was waiting for, and tells its keeper. */
export function wakeWait(tx: Transaction, wait: WaitState, by: string | null, answer: JsonObject): Promise<WaitState> {
  tx.send({ kind: 'wake', ...keeperOfWait(wait) });
  return endWait(tx, ended(wait, 'woken', tx.now, by, answer));
}

/** Stores a wait, unless its id is taken: then it gives that one. A delivery that came early ends it at once. */
export async function openWait(tx: Transaction, { wait, approval }: NewWait): Promise<WaitState> {
  const earlier = await tx.waits.find(wait.id);
  if (earlier) return earlier;
  const { webhook, key, wake_at, timeout_at } = wait;
  await tx.waits.add(wait, announce(tx, 'started', wait, { webhook, wake_at, timeout_at }));
  if (approval) await openApproval(tx, approval);
  if (webhook === null || key === null) return wait;

  for await (const { position, delivery, triggered } of tx.waits.kept.each({ webhook, key }, tx.now)) {
    await yieldIfBusy();
    if (!wakes(delivery, triggered, wait)) continue;
    await tx.waits.kept.remove(position);
    return wakeWait(tx, wait, null, delivery);
  }
  return wait;
}

/**
 * Brings a wait up to date with the clock and with its approval. Its keeper calls this when it is woken and at
 * `due_at`, and so needs no signal. Anyone else calls `catchUp`.
 */
export async function refreshWait(tx: Transaction, config: Config, id: string): Promise<WaitState> {
  const before = await tx.waits.find(id);
  if (!before) throw notFound('wait', id);
  const [asked] = await tx.approvals.states(before.approval_id ? [before.approval_id] : []);
  const after = agedWait(before, asked && (await ageApproval(tx, config, asked)), tx.now);
  if (after === before) return before;
  if (after.status !== 'waiting') return endWait(tx, after);

  await tx.waits.save(after);
  if (after.remind_at !== before.remind_at) {
    const escalates = after.escalated_at !== before.escalated_at;
    const seq = announce(tx, escalates ? 'escalated' : 'reminded', after, escalates ? { to: after.escalate_to } : {});
    // An approval's own cards do the reminding.
    if (!asked) await remindInChat(tx, config, after, seq);
  }
  return after;
}

/** An answer and a timer that race both pass through the clock first, so the race has one winner. */
export async function catchUp(tx: Transaction, config: Config, wait: WaitState): Promise<WaitState> {
  const current = await refreshWait(tx, config, wait.id);
  if (current.status !== wait.status) tx.send({ kind: 'wake', ...keeperOfWait(wait) });
  return current;
}

/** Cancels what still waits, with its approvals, and gives how many. Whoever stops a run or a goal wakes it. */
export async function cancelWaits(tx: Transaction, filter: WaitFilter, actor: string | null): Promise<number> {
  const waiting = await tx.waits.waiting(filter);
  for (const wait of waiting) {
    if (wait.approval_id) await withdrawApproval(tx, wait.approval_id, actor, 'its wait was cancelled');
    await endWait(tx, ended(wait, 'cancelled', tx.now, actor));
  }
  return waiting.length;
}
