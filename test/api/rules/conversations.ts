import { say } from '../../agents/desk.ts';
import { AGENTS_LIST_THEIR_OWN, each, freshName, from, listing, OPERATORS, plus } from './rule.ts';
import { READERS, READERS_ALONE_SEE, shared } from './rule.ts';
import type { Rules, Scene } from './rule.ts';
import { GATED } from './runs.ts';

const message = ({ script }: Scene) => ({ body: { text: script(say('Hello')).prompt, wait: 0 } });

async function conversation(scene: Scene) {
  const { conversations } = scene.owner;
  const { text } = message(scene).body;
  const { conversation_id: id, number } = await conversations.start(text, { wait: 0 });
  expect((await conversations.turn(id, number, { wait: 60 })).reply).toBe('Hello');
  return { id, number, text };
}
const aConversation = shared(conversation);

const TASK = 'Every weekday at 9, list the new files';
const draft = async ({ owner }: Scene) => ({ id: (await owner.drafts.start(TASK)).id });
const aDraft = shared(draft);

const brief = ({ script }: Scene) => ({
  body: {
    text: script(say(JSON.stringify({ summary: 'Saves.', automation: { ...GATED, name: freshName() } }))).prompt,
  },
});

async function plan(scene: Scene) {
  const { planner } = scene.owner;
  const { id, status } = await planner.wait((await planner.start(brief(scene).body.text)).id);
  expect(status).toBe('ready');
  return { id };
}
const aPlan = shared(plan);

const OTHER_READERS = ['viewer', 'approver', 'operator'];

export const conversationRules: Rules = {
  listChannels: READERS,
  startConversation: { ...READERS, target: message },
  listConversations: { ...READERS, hides: OTHER_READERS, target: listing(aConversation) },
  ...each('getConversation listTurns getTurn', { serves: from('owner'), hides: OTHER_READERS, target: aConversation }),
  sendMessage: {
    serves: ['owner'],
    hides: OTHER_READERS,
    target: async (scene) => ({ ...(await conversation(scene)), ...message(scene) }),
  },
  // Every reader gets the receipt, but not what was said.
  listGovernanceReceipts: {
    ...READERS,
    hides: OTHER_READERS,
    target: plus(aConversation, ({ text }) => ({ listed: text })),
  },

  startAutomationDraft: { ...OPERATORS, target: () => ({ body: { text: TASK } }) },
  listAutomationDrafts: { ...READERS, target: listing(aDraft) },
  previewAutomationDraft: { ...READERS_ALONE_SEE, target: aDraft },
  answerAutomationDraft: { serves: ['owner'], hides: ['agent'], target: plus(draft, { body: { text: 'hourly' } }) },
  confirmAutomationDraft: { serves: ['owner'], hides: ['agent'], target: draft },
  cancelAutomationDraft: { serves: from('owner'), hides: ['agent'], target: draft },

  startPlannerSession: { ...OPERATORS, target: brief },
  listPlannerSessions: { ...AGENTS_LIST_THEIR_OWN, target: listing(aPlan) },
  getPlannerSession: { ...READERS_ALONE_SEE, target: aPlan },
  answerPlannerSession: { ...OPERATORS, target: plus(plan, { body: { text: 'Make it shorter' } }) },
  ...each('applyPlannerSession cancelPlannerSession', { ...OPERATORS, target: plan }),
};
