import { commandIn, isCancellation, isQuestion, mentionsConnector } from '../../core/conversations/intent.ts';
import { ordersRecurrence } from '../../core/drafts/requests.ts';
import { Refusal } from '../../core/errors.ts';
import { describePlan } from '../../core/planner/rules.ts';
import { answerDraft, startDraft } from '../drafts/drafts.ts';
import { cancelPlan, getPlan, startPlan, tellPlanner } from '../planner/sessions.ts';
import { beginAnswer, followAnswer } from './answer.ts';
import { selectContext } from './context.ts';
import { answerStrictly, isStrict } from './grounding.ts';
import { awaitedBy } from './hear.ts';
import { changeConversation } from './turn-in-hand.ts';
import type { TurnInHand } from './turn-in-hand.ts';

/** Moves one message as far as it can go. A refusal is its answer. */
export async function moveTurn(hand: TurnInHand): Promise<void> {
  try {
    if (hand.turn.status === 'queued') await route(hand);
    else if (hand.turn.handled_as === 'answer') await followAnswer(hand);
    if (hand.turn.status !== 'working') return;
    if (hand.turn.handled_as === 'draft') await moveDraft(hand);
    if (hand.turn.handled_as === 'plan') await movePlan(hand);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await hand.reply({ reply: error.message }, { status: 'failed' });
  }
}

/** What a message is for is stored before it is acted on: acting changes what the same message would be taken for. */
async function route(hand: TurnInHand): Promise<void> {
  const { tenant, conversation, turn } = hand;
  const { text } = turn;
  const command = commandIn(text);
  if (command?.name === 'mcp') return selectContext(hand, command.rest);
  if (command?.name === 'plan' && command.rest) return hand.change({ status: 'working', handled_as: 'plan' });
  if (command) {
    const reply =
      'In a message I take /plan DESCRIPTION and /mcp NAME. Send any other command by itself, as a command.';
    return hand.reply({ reply }, { handled_as: 'command' });
  }
  const awaited = await awaitedBy(tenant, tenant.store.read, conversation, text, Date.parse(turn.received_at));
  if (awaited)
    return hand.change({ status: 'working', handled_as: 'draft_id' in awaited ? 'draft' : 'plan', ...awaited });
  if (isStrict(tenant.config, conversation)) return answerStrictly(hand);
  if (isQuestion(text) || !ordersRecurrence(text)) return beginAnswer(hand);
  return hand.change({ status: 'working', handled_as: mentionsConnector(tenant.config, text) ? 'plan' : 'draft' });
}

async function moveDraft(hand: TurnInHand): Promise<void> {
  const { tenant, conversation, caller } = hand;
  const { text, draft_id, hand_over, received_at } = hand.turn;
  const { id, message } = await (draft_id
    ? answerDraft(tenant, caller, draft_id, text, received_at)
    : startDraft(tenant, caller, { text, task: hand_over?.task }, conversation));
  await hand.reply({ reply: message }, { draft_id: id }, { subject_id: id });
}

/** The turn stays open while the planner works, and the end of that work wakes it. */
async function movePlan(hand: TurnInHand): Promise<void> {
  const { tenant, conversation, caller } = hand;
  const { text, plan_id, hand_over, has_told_planner } = hand.turn;
  const act = () => {
    if (plan_id && has_told_planner) return getPlan(tenant, caller, plan_id);
    if (plan_id)
      return isCancellation(text) ? cancelPlan(tenant, caller, plan_id) : tellPlanner(tenant, caller, plan_id, text);
    const request = { text: commandIn(text)?.rest ?? text, created_by_agent: hand_over !== undefined };
    return startPlan(tenant, caller, request, conversation);
  };
  const plan = await act();
  if (!has_told_planner) {
    await hand.change({ plan_id: plan.id, has_told_planner: true }, (tx) =>
      changeConversation(tx, conversation.id, { subject_id: plan.id }),
    );
  }
  if (plan.status !== 'planning') await hand.reply(describePlan(plan));
}
