import { present } from '../../core/approvals/lifecycle.ts';
import type { Approval } from '../../core/approvals/schema.ts';
import { approvalCard, reminderCard, runCard, saying } from '../../core/chat/cards.ts';
import type { Card } from '../../core/chat/cards.ts';
import { splitDestination, wholeCardUrl } from '../../core/chat/posts.ts';
import type { Destination, Post } from '../../core/chat/posts.ts';
import { accountOf, defaultChannels, destinationsOf } from '../../core/chat/routing.ts';
import { Refusal } from '../../core/errors.ts';
import type { Note } from '../../tools/chat.ts';
import { findApproval } from '../approvals/decide.ts';
import { loadRunView } from '../runs/read.ts';
import type { Tenant } from '../tenant.ts';
import { getChatVisibility, isRunRoutedTo } from './audience.ts';
import { aboutThread, post, showProgress } from './board.ts';
import { signInCard } from './sign-in.ts';

async function approvalFor({ config, store }: Tenant, { approval_id, destination }: Post): Promise<Approval> {
  const record = await findApproval(store.read, approval_id ?? '');
  // A relay is the operator's own service, which shows each card to its approvers.
  if (destination === 'relay:') return present(config, record.state, record.args);
  return getChatVisibility(config, store.read, destination).presentApproval(record);
}

/** What a post should say right now. Undefined if there is no longer anything to say. */
export async function currentCard(
  tenant: Tenant,
  post: Post,
): Promise<{ card: Card; approval?: Approval } | undefined> {
  const { content, thread } = post;
  if (content.kind === 'progress') {
    const { config, store } = tenant;
    const run = await store.read.runs.find(thread);
    if (!run) return undefined;
    const includeContent =
      (await getChatVisibility(config, store.read, post.destination).mayReadRun(run)) &&
      (await isRunRoutedTo(config, store.read, run, post.destination, true));
    return { card: runCard(await loadRunView(tenant, run, includeContent)) };
  }
  if (content.kind === 'sign_in') return signInCard(tenant, post.destination);
  if (content.kind === 'reply') return { card: { ...saying(content.text), link: content.link } };
  if (content.kind === 'note') {
    return {
      card: {
        title: content.title,
        body: content.text,
        tone: 'quiet',
        thread_key: thread,
        whole: { command: `tollgate ${thread.startsWith('goal_') ? 'goals' : 'runs'} ${thread}` },
      },
    };
  }
  const approval = await approvalFor(tenant, post);
  if (content.kind === 'card') {
    const { public_url } = tenant;
    const card = approvalCard(approval, Date.now(), { public_url, whole: wholeCardUrl(public_url, post.id) });
    return { card, approval };
  }

  const { platform, address } = splitDestination(post.destination);
  const awaited = [...new Set([...(approval.escalated_to ?? []), ...approval.approvers])]
    .filter((member) => !approval.votes.some((vote) => vote.member === member))
    .map((name) => ({ name, account: accountOf(tenant.config, name, platform) ?? '' }))
    .filter(({ account }) => account && (!address.startsWith('@') || address === `@${account}`));
  if (approval.status !== 'pending' || (address.startsWith('@') && awaited.length === 0)) return undefined;
  return { card: reminderCard(approval, Date.now(), awaited) };
}

/** A post’s id is random, so holding it shows that one can see the card. */
export async function findCard(
  tenant: Tenant,
  post_id: string,
): Promise<{ post: Post; approval: Approval } | undefined> {
  const found = /^[\da-f]{32}$/.test(post_id) ? await tenant.store.read.posts.find(post_id) : undefined;
  return found?.content.kind === 'card' ? { post: found, approval: await approvalFor(tenant, found) } : undefined;
}

export function recordSent({ store }: Tenant, sent: Post): Promise<void> {
  return store.write((tx) => tx.posts.markSent(sent));
}

/** The platform will never take this post. That is an event, and it shows on the approval. */
export function recordUndeliverable({ store, redact }: Tenant, failed: Post, cause: string): Promise<void> {
  const { destination, thread, approval_id } = failed;
  const error = redact(cause).slice(0, 300);
  return store.write(async (tx) => {
    await tx.posts.markSent(failed);
    const about = { ...aboutThread(thread), approval_id };
    tx.emit(approval_id ? 'approval.delivery_failed' : 'chat.delivery_failed', about, {
      destination,
      kind: failed.content.kind,
      error,
    });
    if (approval_id) await tx.approvals.noteDeliveryFailure(approval_id, { destination, error, at: tx.at });
  });
}

export function followInChat({ store }: Tenant, run_id: string, destination: Destination): Promise<void> {
  return store.write((tx) => showProgress(tx, run_id, [destination]));
}

/**
 * What `chat.post` does. With no `to`, it goes to the chat in which the automation was made, or else to the run's
 * threads, or to the default channels if it has none yet.
 */
export function queueNote({ store, config }: Tenant, { key, run_id, to, title, text }: Note): Promise<Destination[]> {
  return store.write(async (tx) => {
    const { automation = run_id } = (await tx.runs.find(run_id)) ?? {};
    const home = to ? undefined : await tx.drafts.homes.of(automation);
    const threads = home ? [home] : to ? [] : await tx.posts.destinations({ thread: run_id });
    const destinations = to ? destinationsOf(config, to) : threads.length > 0 ? threads : defaultChannels(config);
    if (destinations.length === 0)
      throw new Refusal('invalid', 'There is nowhere to post this. Give `to`, or set a default `channel`.');
    const content = { kind: 'note', title: title ?? automation, text } as const;
    await post(tx, { key: `note ${key}`, thread: run_id, content }, destinations);
    return destinations;
  });
}
