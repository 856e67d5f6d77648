import { continueAsNew, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { ConversationActivities } from '../activities/conversations.ts';
import type { WorkflowRef } from '../core/workflows.ts';
import { PATIENT as retry, Wakes } from './wakes.ts';

// Not a local activity: it may wait for an MCP server to start, or for documents to be fetched.
const { advanceConversation } = proxyActivities<ConversationActivities>({
  startToCloseTimeout: '10m',
  heartbeatTimeout: '6s',
  retry,
  summary: 'Advance the conversation, draft or plan',
});

/** Keeps a conversation, a draft or a plan moving. It ends when there is nothing to wait for, and news starts it again. */
export async function conversation(ref: WorkflowRef): Promise<void> {
  const wakes = new Wakes();
  for (;;) {
    wakes.look();
    const again_in_ms = await advanceConversation(ref);
    if (again_in_ms === null && !wakes.isWoken) return;
    if (workflowInfo().continueAsNewSuggested) await continueAsNew<typeof conversation>(ref);
    await wakes.sleep(again_in_ms, 'Wait for a message or the next deadline');
  }
}
