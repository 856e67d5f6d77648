import { pieces } from '../../core/chat/fit.ts';
import type { Placement } from '../../core/chat/posts.ts';
import { destinationOf } from '../../core/conversations/schema.ts';
import type { Answer, Origin } from '../../core/conversations/schema.ts';
import type { Transaction } from '../../store/transaction.ts';
import { post } from '../chat/board.ts';

export interface Spot {
  id: string;
  origin: Origin;
  under?: Placement;
}

/** Posts a reply, in as many messages as it takes. Saying the same `key` again posts nothing. */
export async function say(tx: Transaction, { id, origin, under }: Spot, key: string, answer: Answer): Promise<void> {
  const destination = destinationOf(origin);
  if (!destination) return;
  const texts = pieces(answer.reply);
  for (const [i, text] of texts.entries()) {
    const content = { kind: 'reply', text, under, link: i === texts.length - 1 ? answer.link : undefined } as const;
    await post(tx, { key: `reply ${id} ${key} ${i}`, thread: id, content }, [destination]);
  }
}

/** News of a draft or a plan, for the conversation that opened it, if one did. */
export async function sayIn(tx: Transaction, id: string | null, key: string, answer: Answer): Promise<void> {
  const conversation = id === null ? undefined : await tx.conversations.find({ id });
  if (conversation) await say(tx, conversation, key, answer);
}
