import type { Config } from '../../core/config/schema.ts';
import { basesAt, boundsOf, mayQuote } from '../../core/conversations/reach.ts';
import { NO_MEMORY } from '../../core/conversations/schema.ts';
import type { ConversationState } from '../../core/conversations/schema.ts';
import { basesBound, BUILT_IN, toolsOfBase } from '../../core/knowledge/bases.ts';
import { REFUSALS } from '../../core/knowledge/replies.ts';
import type { GroundedReply } from '../../core/knowledge/schema.ts';
import { ADMIN } from '../../core/members/roles.ts';
import { ground } from '../knowledge/ground.ts';
import type { TurnInHand } from './turn-in-hand.ts';

const allBases = (config: Config): string[] => basesBound(config, { tools: ['*'] });

/** Selecting a knowledge base makes a conversation strict, whatever its channel says. */
export const isStrict = (config: Config, { origin, context }: ConversationState): boolean =>
  boundsOf(config, origin).strict_kb_grounding || allBases(config).includes(context ?? '');

/** Looks in the knowledge bases that the conversation is bound to. Undefined if there are none. */
export async function consult({
  tenant,
  conversation,
  turn,
}: TurnInHand): Promise<(GroundedReply & { bases: string[] }) | undefined> {
  const { config, store } = tenant;
  const { context } = conversation;
  const collections = (await store.read.knowledge.collections.all())
    .filter(({ departments }) => mayQuote(config, conversation, departments))
    .map(({ name }) => name);
  const only = allBases(config).find((base) => base === context);
  const bases = basesAt(config, conversation).filter(
    (base) => base === (only ?? base) && (base !== BUILT_IN || collections.length > 0),
  );
  if (bases.length === 0) return undefined;
  // A guest is no reader, and a room may be shown less than its member. So `collections` is the bound here, not the reader.
  return { ...(await ground(tenant, { member: ADMIN }, { question: turn.text, bases, collections })), bases };
}

/** No agent runs, so a request for an outside action gets what the documents say of it, and nothing is done. */
export async function answerStrictly(hand: TurnInHand): Promise<void> {
  const { config, tools } = hand.tenant;
  const { text = REFUSALS.unsupported, tools_used: used = [], sources = [], bases = [] } = (await consult(hand)) ?? {};
  const offered = bases.flatMap((base) => Object.values(toolsOfBase(config, base)));
  const hidden = (await tools.list()).tools.map(({ name }) => name).filter((name) => !offered.includes(name));
  const offer = { memory: NO_MEMORY, offered, hidden, used, sources };
  await hand.reply({ reply: text }, { handled_as: 'grounded_answer', offer });
}
