import { continueAsNew, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { PostActivities } from '../activities/posts.ts';
import type { DestinationRef } from '../core/chat/posts.ts';
import { Wakes } from './wakes.ts';

// An outage is waited out, however long. A platform's Retry-After replaces the next wait.
const { deliverPosts } = proxyActivities<PostActivities>({
  startToCloseTimeout: '2m',
  heartbeatTimeout: '6s',
  retry: { initialInterval: '500ms', maximumInterval: '15s' },
  summary: 'Deliver stale chat messages',
});

const IDLE_MS = 3_600_000;

/** Keeps one chat destination up to date. Each has a workflow of its own, so one that fails delays no other. */
export async function destination(ref: DestinationRef): Promise<void> {
  const wakes = new Wakes();
  for (;;) {
    wakes.look();
    const more = await deliverPosts(ref);
    if (workflowInfo().continueAsNewSuggested) await continueAsNew<typeof destination>(ref);
    if (more) continue;
    await wakes.sleep(IDLE_MS, 'Wait for a chat message to deliver');
    if (!wakes.isWoken) return;
  }
}
