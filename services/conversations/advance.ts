import { isAnswered } from '../../core/conversations/schema.ts';
import type { Tenant } from '../tenant.ts';
import { consolidateIfIdle } from './consolidate.ts';
import { Overtaken, TurnInHand } from './turn-in-hand.ts';
import { moveTurn } from './turns.ts';

/**
 * Does all that a conversation can do now, from what the store says, so it is safe to repeat. A message waits for the
 * answer before it, so that it sees that answer, but not for one that is held up by an approval.
 */
export async function advanceConversation(tenant: Tenant, id: string): Promise<number | null> {
  const { conversations } = tenant.store.read;
  let [isBusy, hasOpenTurns] = [false, false];
  for (const stored of await conversations.turns.open(id)) {
    const conversation = await conversations.find({ id });
    if (!conversation || (isBusy && stored.status === 'queued')) return null;
    const hand = new TurnInHand(tenant, conversation, stored);
    try {
      await moveTurn(hand);
    } catch (error) {
      if (error instanceof Overtaken) return 0;
      throw error;
    }
    isBusy ||= hand.turn.status === 'working' && hand.turn.handled_as === 'answer';
    hasOpenTurns ||= !isAnswered(hand.turn);
  }
  return hasOpenTurns ? null : consolidateIfIdle(tenant, id);
}
