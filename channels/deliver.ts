import { splitDestination } from '../core/chat/posts.ts';
import type { Destination, Placement, Post } from '../core/chat/posts.ts';
import { currentCard, recordSent, recordUndeliverable } from '../services/chat/posts.ts';
import type { Tenant } from '../services/tenant.ts';
import { DeliveryFailure } from './channel.ts';
import type { Adapters } from './platforms.ts';

const TURN_MS = 5000;

/** Brings a destination's stale posts up to date, in order and one at a time. True if there may be more. */
export async function deliverPosts(
  tenant: Tenant,
  adapters: Adapters,
  destination: Destination,
  signal: AbortSignal,
): Promise<boolean> {
  const until = performance.now() + TURN_MS;
  while (performance.now() < until && !signal.aborted) {
    const post = await tenant.store.read.posts.nextStale(destination);
    if (!post) return false;
    try {
      await recordSent(tenant, { ...post, placement: await bringUpToDate(tenant, adapters, post) });
    } catch (error) {
      if (!(error instanceof DeliveryFailure) || error.kind === 'later') throw error;
      await recordUndeliverable(tenant, post, error.message);
    }
  }
  return true;
}

async function bringUpToDate(tenant: Tenant, adapters: Adapters, post: Post): Promise<Placement | null> {
  const { platform, address } = splitDestination(post.destination);
  const outlet = adapters[platform]?.outlet;
  if (!outlet) throw new DeliveryFailure('never', `${platform} is no longer set up.`);
  const current = await currentCard(tenant, post);
  if (!current) return post.placement;
  if (post.placement) {
    try {
      await outlet.edit(post.placement, current.card);
      return post.placement;
    } catch (error) {
      // Someone deleted it. It is posted again, so that an open approval is never out of sight.
      if (!(error instanceof DeliveryFailure && error.kind === 'gone')) throw error;
    }
  }
  if (post.content.kind === 'reply') return outlet.send({ post, address, ...current, root: post.content.under });
  const root = await tenant.store.read.posts.threadRoot(post.thread, post.destination);
  return outlet.send({ post, address, ...current, root: root?.message === post.placement?.message ? undefined : root });
}
