import type { Config } from '../config/schema.ts';
import { PresetName } from '../policy/presets.ts';

// What can be told of a message without a model. Whatever is not clear here goes to the conversation's agent.

const QUESTION_WORD = /^(?:what|why|how|who|whom|whose|which|where|when(?= (?:is|are|do|does|did|will|was|can)\b))\b/i;
const POLITE = /^(?:(?:can|could|would|will) you |please )+/i;

/** "Could you …?" is a request. */
export const isQuestion = (text: string): boolean =>
  QUESTION_WORD.test(text) || (/[?？]\s*$/.test(text) && !POLITE.test(text));

const bare = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .replace(/\bplease\b/, '')
    .trim();

// Only the whole message counts: "yes, but at 10" confirms nothing.
export const isConfirmation = (text: string): boolean =>
  !/[?？]/.test(text) &&
  /^(?:(?:yes|y|yep|ok|okay|confirm|confirmed|go|go ahead|apply|do it|create it|looks good) ?)+$/.test(bare(text));

export const isCancellation = (text: string): boolean =>
  /^(?:cancel|cancel it|stop|abort|never ?mind|forget it)$/.test(bare(text));

export function commandIn(text: string): { name: string; rest: string } | undefined {
  const [, name, rest = ''] = /^\/([a-z]\w*)(?:\s+(.*))?$/is.exec(text) ?? [];
  return name ? { name: name.toLowerCase(), rest: rest.trim() } : undefined;
}

/** These presets' names are everyday words, or the chat itself. */
const NOT_CONNECTORS = ['filesystem', 'everything', 'memory', 'time', 'slack'];

/** Whether it names MCP, one of the config's sources of tools, or a well-known service. */
export function mentionsConnector({ mcp, functions }: Config, text: string): boolean {
  const known = PresetName.options.filter((name) => !NOT_CONNECTORS.includes(name));
  const names = ['mcp', 'mcps', 'connector', 'connectors', ...known, ...Object.keys(mcp), ...Object.keys(functions)];
  const words = ` ${bare(text)} `;
  return names.some((name) => words.includes(` ${bare(name)} `));
}
