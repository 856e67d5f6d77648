import type { Evidence } from './evidence.ts';
import type { GroundedReply } from './schema.ts';

export const REFUSALS = {
  unsupported: 'I do not see that in the connected knowledgebase.',
  unfetchable:
    'I found a document that may cover this, but could not fetch all of it, so I will not answer from a fragment.',
  unavailable: 'I could not check the knowledgebase just now. Please try again in a moment.',
} as const;

type Reply = Omit<GroundedReply, 'tools_used'>;

export const refusal = (outcome: keyof typeof REFUSALS): Reply => ({
  outcome,
  text: REFUSALS[outcome],
  sentences: [],
  sources: [],
});

/** Nothing but the chosen statements, and the titles of their documents. */
export function replyFrom(chosen: Evidence[]): Reply {
  const sources = [...new Set(chosen.map(({ title }) => title))];
  // An item means nothing without its lead-in: "Drones" may be under "These are banned:".
  const sentences = [...new Set(chosen.flatMap(({ lead_in, text }) => (lead_in ? [lead_in, text] : text)))];
  const text = `${sentences.join('\n')}\n\n${sources.length > 1 ? 'Sources' : 'Source'}: ${sources.join(', ')}`;
  return { outcome: 'answered', text, sentences, sources };
}
