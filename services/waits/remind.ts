import { threadOf } from '../../core/chat/posts.ts';
import { defaultChannels, destinationsOf } from '../../core/chat/routing.ts';
import type { Config } from '../../core/config/schema.ts';
import { redactWait } from '../../core/visibility/redact.ts';
import type { Wait } from '../../core/waits/wait.ts';
import { describeWait } from '../../core/waits/wording.ts';
import type { Transaction } from '../../store/transaction.ts';
import { getChatVisibility } from '../chat/audience.ts';
import { post } from '../chat/board.ts';

/** Tells those it was escalated to, or else its requester. If they have no chat account, the default channels hear. */
export async function remindInChat(tx: Transaction, config: Config, wait: Wait, event_seq: number): Promise<void> {
  const { id, automation, step_id, requested_by, started_at, escalated_at, escalate_to } = wait;
  const direct = destinationsOf(config, escalated_at === null ? [requested_by] : escalate_to);
  const thread = threadOf(wait, id);
  const title = `${automation ?? thread}: ${step_id} is still waiting`;
  for (const destination of direct.length > 0 ? direct : defaultChannels(config)) {
    const isReadable = await getChatVisibility(config, tx, destination).mayReadWait(wait);
    const description = describeWait(isReadable ? wait : redactWait(wait));
    const text = `${id} has waited since ${started_at} for ${description}.\nIt was started by ${requested_by}.`;
    await post(tx, { key: `note ${event_seq}`, thread, content: { kind: 'note', title, text } }, [destination]);
  }
}
