import type { Answer, ConversationState, TurnState } from '../../core/conversations/schema.ts';
import { Refusal } from '../../core/errors.ts';
import { hashOf, own } from '../../core/json.ts';
import type { Transaction } from '../../store/transaction.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { recordGovernance } from './governance.ts';
import { say } from './say.ts';

/** An attempt that was taken for lost has moved the turn after all. */
export class Overtaken extends Error {}

type Also = (tx: Transaction) => Promise<void>;

/** One message, while it is being dealt with. */
export class TurnInHand {
  constructor(
    readonly tenant: Tenant,
    readonly conversation: ConversationState,
    public turn: TurnState,
  ) {}

  /** The sender with today's role. Services do nothing twice for one turn. */
  get caller(): Caller {
    const { id, requested_by: member, is_guest } = this.conversation;
    const role = own(this.tenant.config.members, member)?.role;
    if (!role)
      throw new Refusal(
        'forbidden',
        is_guest ? 'Guests may talk, but only members may do this.' : `${member} is no longer a member.`,
      );
    const repeatable = { key: `${id} ${this.turn.number}`, fingerprint: '' };
    return { member, role, credential: this.turn.credential, repeatable };
  }

  change(change: Partial<TurnState>, also?: Also): Promise<void> {
    return this.#commit(async (tx) => {
      await also?.(tx);
      return { ...this.turn, ...change };
    });
  }

  /** Says something, with its receipt. The turn has its answer, unless `change` gives it another status. */
  reply(
    { reply, link }: Answer,
    change: Partial<TurnState> = {},
    more: Partial<ConversationState> = {},
  ): Promise<void> {
    const { tenant, conversation } = this;
    const shown = tenant.redact(reply);
    return this.#commit(async (tx) => {
      const { status = 'answered' } = change;
      const answered_at = status === 'waiting' ? null : tx.at;
      const turn = { ...this.turn, ...change, status, answered_at, reply: shown, link: link ?? null };
      const { conversation_id, number, run_id, under, approval_ids } = turn;
      await say(tx, { ...conversation, under }, `${number} ${status} ${approval_ids.length}`, { reply: shown, link });
      tx.emit(`conversation.${status}`, { run_id }, { conversation_id, turn: number });
      await changeConversation(tx, conversation_id, { ...more, active_at: tx.at });
      return { ...turn, governance: await recordGovernance(tenant, tx, conversation, turn, shown !== reply) };
    });
  }

  async #commit(work: (tx: Transaction) => Promise<TurnState>): Promise<void> {
    const { conversation_id, number } = this.turn;
    this.turn = await this.tenant.store.write(async (tx) => {
      if (hashOf(await tx.conversations.turns.find(conversation_id, number)) !== hashOf(this.turn))
        throw new Overtaken();
      const turn = await work(tx);
      await tx.conversations.turns.save(turn);
      return turn;
    });
  }
}

/** Messages arrive meanwhile, so it is read afresh. */
export async function changeConversation(
  tx: Transaction,
  id: string,
  change: Partial<ConversationState>,
): Promise<void> {
  const latest = await tx.conversations.find({ id });
  if (latest) await tx.conversations.save({ ...latest, ...change });
}
