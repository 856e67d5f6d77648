import { Conversation, isAnswered, OVER_THE_API, Turn } from '../../core/conversations/schema.ts';
import type { ConversationQuery, ConversationState, Message } from '../../core/conversations/schema.ts';
import { notFound, Refusal } from '../../core/errors.ts';
import { requireCapability } from '../../core/members/roles.ts';
import { toPage } from '../../core/pages.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import type { Queries } from '../../store/transaction.ts';
import { eventsAfter } from '../audit/events.ts';
import type { Line } from '../gate/hold.ts';
import { isOwnerOrAdmin } from '../members/access.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { addTurn, openConversation } from './hear.ts';

// Conversations over the API. Reading covers those in chat too.

/** A conversation may hold private memory, so it is its member's own. */
async function findConversation(tenant: Tenant, caller: Caller, id: string, from: Queries): Promise<ConversationState> {
  requireCapability(tenant.config, caller, 'read');
  const found = await from.conversations.find({ id });
  if (!found || !isOwnerOrAdmin(caller, found)) throw notFound('conversation', id);
  return found;
}

export const getConversation = async (tenant: Tenant, caller: Caller, id: string): Promise<Conversation> =>
  Conversation.parse(await findConversation(tenant, caller, id, tenant.store.read));

export async function listConversations(
  tenant: Tenant,
  caller: Caller,
  query: ConversationQuery,
): Promise<Page<Conversation>> {
  requireCapability(tenant.config, caller, 'read');
  const requested_by = caller.role === 'admin' ? undefined : caller.member;
  const page = await tenant.store.read.conversations.list({ ...query, requested_by });
  return { ...page, items: page.items.map((one) => Conversation.parse(one)) };
}

export async function listTurns(
  tenant: Tenant,
  caller: Caller,
  id: string,
  { limit, cursor }: PageQuery,
): Promise<Page<Turn>> {
  const { read } = tenant.store;
  const { turns } = await findConversation(tenant, caller, id, read);
  const found = await read.conversations.turns.range(id, Math.min(Number(cursor ?? 0), turns), limit + 1);
  return toPage(
    found.map((turn) => Turn.parse(turn)),
    limit,
    ({ number }) => number,
  );
}

/** Holds the request until the turn is `isDone`, the time is up or the caller has left. */
export async function getTurn(
  tenant: Tenant,
  caller: Caller,
  { id, number }: { id: string; number: number },
  wait: number,
  line: Line,
  isDone = isAnswered,
): Promise<Turn> {
  const { store } = tenant;
  await findConversation(tenant, caller, id, store.read);
  const look = async (): Promise<Turn> => {
    const found = await store.read.conversations.turns.find(id, number);
    if (!found) throw notFound('turn', `${number} in ${id}`);
    return Turn.parse(found);
  };
  const from = await store.read.events.head();
  const first = await look();
  if (wait === 0 || isDone(first)) return first;
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(), wait * 1000);
  try {
    for await (const events of eventsAfter(
      store,
      from,
      { type: 'conversation.*' },
      AbortSignal.any([over.signal, line.hangUp()]),
    ))
      if (events.some(({ data }) => data.conversation_id === id) && isDone(await look())) break;
  } finally {
    clearTimeout(timer);
  }
  await line.reauthenticate();
  return look();
}

/** Without an `id`, it starts a conversation. */
export async function sendMessage(
  tenant: Tenant,
  caller: Caller,
  id: string | undefined,
  message: Message,
  line: Line,
): Promise<Turn> {
  requireCapability(tenant.config, caller, 'read');
  const turn = await addTurn(tenant, caller, message, async (tx) => {
    if (id === undefined) return openConversation(tenant, tx, caller.member, OVER_THE_API);
    const conversation = await findConversation(tenant, caller, id, tx);
    const { requested_by, origin } = conversation;
    if (requested_by !== caller.member) throw new Refusal('forbidden', `Only ${requested_by} may write in ${id}.`);
    if (origin.platform !== 'api') throw new Refusal('conflict', `${id} is in ${origin.platform}. Write there.`);
    return conversation;
  });
  return getTurn(tenant, caller, turn, message.wait, line, ({ reply }) => reply !== null);
}
