import type { Placement } from '../../core/chat/posts.ts';
import { commandIn, isQuestion } from '../../core/conversations/intent.ts';
import { CONVERSATION_LIMITS, MessageText } from '../../core/conversations/schema.ts';
import type { ConversationState, Origin, TurnState } from '../../core/conversations/schema.ts';
import { isOpen } from '../../core/drafts/schema.ts';
import { Refusal } from '../../core/errors.ts';
import { hashOf, own } from '../../core/json.ts';
import { newId } from '../../core/names.ts';
import { milliseconds, timestamp } from '../../core/time.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';
import { aged } from '../drafts/drafts.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';

export interface ChatMessage {
  text: string;
  message_id?: string;
  /** Where its answer goes. */
  under?: Placement;
  /** It is a direct message, a mention of the bot, or a reply to it. */
  is_addressed: boolean;
  /** It is in a thread and names nobody else, so it is for the bot if its sender talks with the bot there. */
  may_follow_up?: boolean;
  /** It can also answer a question that the bot put to the room, outside any thread. */
  is_in_room?: boolean;
}

const HOUR_MS = 3_600_000;

/** The draft or plan whose question this message would answer. */
export async function awaitedBy(
  { config }: Tenant,
  from: Queries,
  { subject_id }: ConversationState,
  text: string,
  sent_at: number,
): Promise<{ draft_id: string } | { plan_id: string } | undefined> {
  if (subject_id === null || commandIn(text)) return undefined;
  const draft = await from.drafts.find(subject_id);
  if (draft) return isOpen(aged(draft, sent_at)) ? { draft_id: subject_id } : undefined;
  const plan = await from.drafts.plans.find(subject_id);
  if (plan?.status !== 'clarifying' || isQuestion(text)) return undefined;
  const since = sent_at - Date.parse(plan.updated_at);
  return since >= 0 && since < milliseconds(config.conversations.answer_within) ? { plan_id: subject_id } : undefined;
}

export async function openConversation(
  { config }: Tenant,
  tx: Transaction,
  requested_by: string,
  origin: Origin,
  more: { place?: string; context?: string | null } = {},
): Promise<ConversationState> {
  const conversation: ConversationState = {
    id: newId('cnv', tx.now),
    origin,
    requested_by,
    is_guest: !own(config.members, requested_by),
    context: more.context ?? null,
    turns: 0,
    consolidated: 0,
    failed_summaries: 0,
    subject_id: null,
    started_at: tx.at,
    active_at: tx.at,
  };
  const { id } = conversation;
  const position = tx.emit(
    'conversation.started',
    { actor: requested_by },
    { conversation_id: id, platform: origin.platform },
  );
  await tx.conversations.add(conversation, more.place ?? id, position);
  return conversation;
}

async function requireRoom(
  { config }: Tenant,
  from: Queries,
  { id, requested_by, is_guest }: ConversationState,
): Promise<void> {
  const { turns } = from.conversations;
  const { member, guest, all_guests } = config.conversations.messages_per_hour;
  const since = timestamp(Date.now() - HOUR_MS);
  const most = is_guest ? guest : member;
  if ((await turns.countSince(since, requested_by)) >= most)
    throw new Refusal('too_many', `You have reached the limit of ${most} messages an hour. Try again later.`);
  if (is_guest && (await turns.countSince(since)) >= all_guests)
    throw new Refusal(
      'too_many',
      `Guests have reached their limit of ${all_guests} messages an hour. Try again later.`,
    );
  if ((await turns.open(id)).length >= CONVERSATION_LIMITS.open_turns)
    throw new Refusal(
      'too_many',
      `${CONVERSATION_LIMITS.open_turns} of your messages here have no answer yet. Wait for those.`,
    );
}

/** Stores a message, once however often it is delivered. Gives its conversation and number. */
export async function addTurn(
  tenant: Tenant,
  caller: Caller,
  { text, message_id, under }: Omit<ChatMessage, 'is_addressed'>,
  findOrOpen: (tx: Transaction) => Promise<ConversationState>,
): Promise<{ id: string; number: number }> {
  const stored = await tenant.store.write((tx) =>
    once(tx, caller, async () => {
      const conversation = await findOrOpen(tx);
      await requireRoom(tenant, tx, conversation);
      const { id, turns } = conversation;
      const turn: TurnState = {
        conversation_id: id,
        number: turns + 1,
        status: 'queued',
        handled_as: null,
        text,
        reply: null,
        link: null,
        run_id: null,
        draft_id: null,
        plan_id: null,
        approval_ids: [],
        received_at: tx.at,
        answered_at: null,
        credential: caller.credential,
        message_id: message_id ?? null,
        under,
      };
      const position = tx.emit(
        'conversation.heard',
        { actor: caller.member },
        { conversation_id: id, turn: turn.number },
      );
      await tx.conversations.turns.add(conversation, turn, position);
      await tx.conversations.save({ ...conversation, turns: turn.number, active_at: tx.at, under });
      tx.send({ kind: 'wake', workflow: 'conversation', id });
      return `${id} ${turn.number}`;
    }),
  );
  const [id = '', number] = stored.split(' ');
  return { id, number: Number(number) };
}

/** A conversation is one person's, in one room or thread: what others write there never reaches their agent. */
export async function hearInChat(tenant: Tenant, sender: Caller, origin: Origin, message: ChatMessage): Promise<void> {
  const { read } = tenant.store;
  const text = message.text.trim();
  if (!text) return;
  const placeOf = (thread: string | null): string => hashOf([sender.member, origin.platform, origin.channel, thread]);
  const place = placeOf(origin.thread);
  const here = await read.conversations.find({ place });
  const room = origin.thread === null || here ? undefined : await read.conversations.find({ place: placeOf(null) });
  const asking = here ?? (message.is_in_room ? room : undefined);
  const answers = asking && (await awaitedBy(tenant, read, asking, text, Date.now())) && asking;
  if (!answers && !message.is_addressed && !(here && origin.thread !== null && message.may_follow_up)) return;

  const [fault] = MessageText.safeParse(text).error?.issues ?? [];
  if (fault) throw new Refusal('too_large', fault.message);
  await addTurn(tenant, sender, { ...message, text }, async (tx) => {
    const found = await tx.conversations.find(answers ? { id: answers.id } : { place });
    return found ?? openConversation(tenant, tx, sender.member, origin, { place, context: room?.context });
  });
}
