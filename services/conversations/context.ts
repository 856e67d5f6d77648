import { basesAt, boundsOf, mayConverseWith } from '../../core/conversations/reach.ts';
import type { TurnInHand } from './turn-in-hand.ts';

export const sourceOf = (tool: string): string => tool.split('.')[0] ?? '';

/** `/mcp NAME`. A context only narrows: a source that is out of reach looks like one that does not exist. */
export async function selectContext(hand: TurnInHand, wanted: string): Promise<void> {
  const { tenant, conversation } = hand;
  const { config } = tenant;
  const { strict_kb_grounding } = boundsOf(config, conversation.origin);
  const catalogue = strict_kb_grounding ? [] : (await tenant.tools.list()).tools;
  const tools = catalogue.filter((tool) => mayConverseWith(config, conversation, tool));
  const bases = basesAt(config, conversation);
  const sources = [...new Set([...bases, ...tools.map(({ name }) => sourceOf(name))])].sort();
  const found = sources.find((name) => name.toLowerCase() === wanted.toLowerCase());
  const reply = (text: string, context = conversation.context): Promise<void> =>
    hand.reply({ reply: text }, { handled_as: 'command' }, { context });

  if (found && bases.includes(found))
    return reply(`I now answer only from the documents of ${found}. /mcp off ends that.`, found);
  if (found) return reply(`I now use only the tools of ${found}. /mcp off ends that.`, found);
  if (/^(off|none|clear)$/i.test(wanted)) return reply('No context is selected now.', null);
  const now = wanted ? 'There is no such context here.' : `The context is ${conversation.context ?? 'not set'}.`;
  return reply(`${now} ${sources.length > 0 ? `You can select: ${sources.join(', ')}.` : 'There is none to select.'}`);
}
