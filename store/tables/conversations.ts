import { sql } from 'kysely';
import { isAnswered } from '../../core/conversations/schema.ts';
import type { ConversationQuery, ConversationState, TurnState } from '../../core/conversations/schema.ts';
import type { Page } from '../../core/pages.ts';
import type { Db } from '../schema.ts';
import { newestFirst, statesOf } from './states.ts';
import { Table } from './table.ts';

interface Common {
  position: number;
  platform: string;
  requested_by: string;
  /** Whether its workflow has work left. */
  open: number;
  state: string;
}

export interface ConversationRows {
  /** `place` stands for one person in one room or thread. */
  conversations: Common & { id: string; place: string };
  conversation_turns: Common & {
    conversation_id: string;
    number: number;
    is_guest: number;
    received_at: string;
    has_receipt: number;
  };
}

type Listing = ConversationQuery & { requested_by?: string };

const turnColumns = (turn: TurnState) => ({
  open: Number(!isAnswered(turn)),
  has_receipt: Number(turn.governance !== undefined),
  state: JSON.stringify(turn),
});

class Turns extends Table<'conversation_turns'> {
  protected readonly name = 'conversation_turns';

  add({ origin, requested_by, is_guest }: ConversationState, turn: TurnState, position: number): Promise<void> {
    const { conversation_id, number, received_at } = turn;
    const sender = { platform: origin.platform, requested_by, is_guest: Number(is_guest) };
    return this.insert([{ conversation_id, number, position, received_at, ...sender, ...turnColumns(turn) }]);
  }

  async save(turn: TurnState): Promise<void> {
    const { conversation_id, number } = turn;
    await this.update()
      .set(turnColumns(turn))
      .where((eb) => eb.and({ conversation_id, number }))
      .execute();
  }

  /** In order, from the one after `after`. */
  range(conversation_id: string, after: number, limit: number): Promise<TurnState[]> {
    const query = this.select().where('conversation_id', '=', conversation_id).where('number', '>', after);
    return statesOf(query.orderBy('number').limit(limit));
  }

  async find(conversation_id: string, number: number): Promise<TurnState | undefined> {
    return (await statesOf<TurnState>(this.select().where((eb) => eb.and({ conversation_id, number }))))[0];
  }

  open(conversation_id: string): Promise<TurnState[]> {
    const query = this.select().where('conversation_id', '=', conversation_id).where('open', '=', sql.lit(1));
    return statesOf(query.orderBy('number'));
  }

  /** Without a sender, it counts those of all guests. */
  async countSince(at: string, requested_by?: string): Promise<number> {
    const query = this.select()
      .select((eb) => eb.fn.countAll().as('count'))
      .where('received_at', '>', at);
    const theirs = requested_by
      ? query.where('requested_by', '=', requested_by)
      : query.where('is_guest', '=', sql.lit(1));
    return Number((await theirs.executeTakeFirstOrThrow()).count);
  }

  withReceipts({ platform, requested_by, ...page }: Listing): Promise<Page<TurnState>> {
    const governed = this.select().where('has_receipt', '=', sql.lit(1));
    return newestFirst(
      governed.where((eb) => eb.and({ platform, requested_by })),
      page,
    );
  }
}

const columnsOf = (conversation: ConversationState) => ({
  open: Number(conversation.consolidated < conversation.turns),
  state: JSON.stringify(conversation),
});

export class Conversations extends Table<'conversations'> {
  protected readonly name = 'conversations';
  readonly turns: Turns;

  constructor(db: Db, tenant_id: string) {
    super(db, tenant_id);
    this.turns = new Turns(db, tenant_id);
  }

  add(conversation: ConversationState, place: string, position: number): Promise<void> {
    const { id, origin, requested_by } = conversation;
    return this.insert([{ id, position, place, platform: origin.platform, requested_by, ...columnsOf(conversation) }]);
  }

  async save(conversation: ConversationState): Promise<void> {
    await this.update().set(columnsOf(conversation)).where('id', '=', conversation.id).execute();
  }

  async find(by: { id: string } | { place: string }): Promise<ConversationState | undefined> {
    return (await statesOf<ConversationState>(this.select().where((eb) => eb.and(by))))[0];
  }

  list({ platform, requested_by, ...page }: Listing): Promise<Page<ConversationState>> {
    return newestFirst(
      this.select().where((eb) => eb.and({ platform, requested_by })),
      page,
    );
  }

  async openIds(): Promise<string[]> {
    return (await this.select().select('id').where('open', '=', sql.lit(1)).execute()).map(({ id }) => id);
  }
}
