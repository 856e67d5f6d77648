import { randomBytes } from 'node:crypto';
import type { Destination, PostContent } from '../../core/chat/posts.ts';
import type { Transaction } from '../../store/transaction.ts';

const randomHex = (): string => randomBytes(16).toString('hex');

export const cardKey = (approval_id: string): string => `card ${approval_id}`;
export const progressKey = (run_id: string): string => `progress ${run_id}`;

/** What an event about a thread's messages is about. */
export const aboutThread = (thread: string): { run_id?: string; goal_id?: string } =>
  /^(apr|cnv|msg)_/.test(thread) ? {} : { [thread.startsWith('goal_') ? 'goal_id' : 'run_id']: thread };

export interface Subject {
  key: string;
  thread: string;
  approval_id?: string;
  content: Exclude<PostContent, { kind: 'card' }> | { kind: 'card' };
}

/** A destination with stale posts has been woken already, so a burst or an outage costs its workflow one signal. */
async function wake(tx: Transaction, destinations: Destination[]): Promise<void> {
  for (const destination of destinations)
    if (!(await tx.posts.nextStale(destination))) tx.send({ kind: 'post', destination });
}

/** Posts a subject wherever it is not yet. */
export async function post(
  tx: Transaction,
  { key, thread, approval_id, content }: Subject,
  wanted: Destination[],
): Promise<void> {
  const existing = wanted.length > 0 ? await tx.posts.destinations({ key }) : [];
  const destinations = wanted.filter((destination) => !existing.includes(destination));
  if (destinations.length === 0) return;
  await wake(tx, destinations);
  const position = tx.emit(
    'chat.queued',
    { ...aboutThread(thread), approval_id },
    { kind: content.kind, destinations },
  );
  const posts = destinations.map((destination) => ({
    id: randomHex(),
    destination,
    thread,
    approval_id: approval_id ?? null,
    content: content.kind === 'card' ? { ...content, nonce: randomHex() } : content,
  }));
  await tx.posts.add(key, position, posts);
}

/** Has every copy of a subject brought up to date. Gives where they are. */
export async function refresh(tx: Transaction, key: string): Promise<Destination[]> {
  const destinations = await tx.posts.destinations({ key });
  if (destinations.length === 0) return [];
  await wake(tx, destinations);
  await tx.posts.markStale(key);
  return destinations;
}

/** A relay cannot edit a message, so it is not given one that keeps changing. */
export const showProgress = (tx: Transaction, run_id: string, destinations: Destination[]): Promise<void> =>
  post(
    tx,
    { key: progressKey(run_id), thread: run_id, content: { kind: 'progress' } },
    destinations.filter((one) => one !== 'relay:'),
  );
