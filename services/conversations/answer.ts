import { AUTOMATE, errandId, HandOver } from '../../core/agents/errands.ts';
import { approvalLink } from '../../core/chat/posts.ts';
import { mentionsConnector } from '../../core/conversations/intent.ts';
import { conversationPrompt, conversationSystem } from '../../core/conversations/prompts.ts';
import { mayAuthor, mayConverseWith, scopesAt } from '../../core/conversations/reach.ts';
import { CONVERSATION_LIMITS, isAnswered } from '../../core/conversations/schema.ts';
import { Refusal } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { MEMORY_LIMITS } from '../../core/memory/schema.ts';
import type { RunStatus } from '../../core/runs/schema.ts';
import { isUnderWay } from '../../core/runs/state.ts';
import { findErrand, openErrand, requireModel } from '../agents/errands.ts';
import { recall } from '../memory/search.ts';
import { sourceOf } from './context.ts';
import { consult } from './grounding.ts';
import type { TurnInHand } from './turn-in-hand.ts';

/** A provider's error may name hosts and accounts, so it stays in the run. */
const SETBACKS: Partial<Record<RunStatus, string>> = {
  rejected: 'My request was rejected, so I stopped.',
  expired: 'Nobody answered my request in time, so I stopped.',
  cancelled: 'This was cancelled.',
};
const TRY_AGAIN = 'I could not finish this. Please try again in a moment.';

/** Starts the agent, with what this person may use in this place and no more. */
export async function beginAnswer(hand: TurnInHand): Promise<void> {
  const { tenant, conversation, turn } = hand;
  const { config, store } = tenant;
  const { id, requested_by, context } = conversation;
  const { model, max_turns, instructions } = config.conversations;
  requireModel(config, model, 'A conversation');

  const { history_turns, recalled_memories: limit } = CONVERSATION_LIMITS;
  const query = turn.text.slice(0, MEMORY_LIMITS.query_characters);
  const [{ tools }, memory, evidence, earlier] = await Promise.all([
    tenant.tools.list(),
    recall(tenant, { member: requested_by }, { query, limit, scopes: scopesAt(config, conversation) }),
    context === null ? consult(hand) : undefined,
    store.read.conversations.turns.range(id, turn.number - 1 - history_turns, history_turns),
  ]);
  const offered = tools
    .filter(
      (tool) => mayConverseWith(config, conversation, tool) && (context ?? sourceOf(tool.name)) === sourceOf(tool.name),
    )
    .map(({ name }) => name);
  if (offered.length >= LIMITS.agent_tools)
    throw new Refusal(
      'too_large',
      `${offered.length} tools are open here, which is too many for a model. Select some with /mcp NAME.`,
    );

  const history = earlier.filter(
    (one) => one.number < turn.number && one.handled_as !== 'command' && (isAnswered(one) || one.reply),
  );
  const request = {
    id: errandId(id, turn.number),
    requested_by,
    system: conversationSystem(requested_by, instructions),
    prompt: conversationPrompt(turn, history, memory.items, evidence?.text),
    tools: [...offered, ...(mayAuthor(config, conversation) ? [AUTOMATE] : [])],
  };
  const { scopes_queried, hidden_by_scope, items } = memory;
  const offer = {
    memory: { scopes_queried, hidden_by_scope, returned: items.map((note) => note.id) },
    offered,
    hidden: tools.map(({ name }) => name).filter((name) => !offered.includes(name)),
    used: evidence?.tools_used ?? [],
    sources: evidence?.sources ?? [],
  };
  await hand.change({ status: 'working', handled_as: 'answer', run_id: request.id, offer }, (tx) =>
    openErrand(tenant, tx, { kind: 'conversation', model, max_turns }, request),
  );
}

export async function followAnswer(hand: TurnInHand): Promise<void> {
  const { tenant, turn } = hand;
  const { id, status, result } = await findErrand(tenant.store.read, turn.run_id ?? '');
  if (isUnderWay(status)) return tellOfApprovals(hand, id);
  if (typeof result?.text === 'string') return hand.reply({ reply: result.text });
  const hand_over = HandOver.safeParse(result?.hand_over).data;
  if (!hand_over) return hand.reply({ reply: SETBACKS[status] ?? TRY_AGAIN }, { status: 'failed' });
  const isPlan = hand_over.kind === 'workflow' || mentionsConnector(tenant.config, turn.text);
  return hand.change({ status: 'working', handled_as: isPlan ? 'plan' : 'draft', hand_over });
}

async function tellOfApprovals(hand: TurnInHand, run_id: string): Promise<void> {
  const { tenant, turn } = hand;
  const pending = (await tenant.store.read.approvals.pending({ run_id })).map(({ state }) => state);
  const fresh = pending.filter(({ id }) => !turn.approval_ids.includes(id)).reverse();
  const [first] = fresh;
  if (!first) return;
  const tools = [...new Set(fresh.map(({ tool }) => tool))].join(', ');
  await hand.reply(
    {
      reply: `I need approval for ${tools}. I will answer here once that is decided.`,
      link: approvalLink(tenant.public_url, first.id),
    },
    { status: 'waiting', approval_ids: [...turn.approval_ids, ...fresh.map(({ id }) => id)] },
  );
}
