import { z } from 'zod';
import { AUTOMATE, HandOver } from '../../core/agents/errands.ts';
import { ASK } from '../../core/agents/schema.ts';
import type { AgentSpec } from '../../core/agents/schema.ts';
import type { CompiledStep } from '../../core/automations/compile.ts';
import { Refusal } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { judge, matches } from '../../core/policy/judge.ts';
import type { Tool } from '../../tools/tool.ts';
import { typedTool } from '../../tools/typed-tool.ts';
import type { Rulebook } from '../tenant.ts';

/** Only its description and its check are used: the answer is a person's. */
export const ASK_TOOL = typedTool({
  name: ASK,
  description:
    'Asks a person a question, and gives their answer. That may take days, so ask only what you cannot find out.',
  input: z.strictObject({ question: z.string().min(1).max(LIMITS.reason_characters) }),
  call: () => null,
});

/** What an agent is offered: the tools that its list names, less those that policy denies outright. */
export async function toolbox(
  { config, tools }: Rulebook,
  { tools: patterns = [] }: Pick<AgentSpec, 'tools'>,
): Promise<Tool[]> {
  const listed = new Set((await Promise.all(patterns.map((pattern) => tools.matching(pattern)))).flat());
  if (patterns.some((pattern) => matches(pattern, ASK))) listed.add(ASK_TOOL);
  const offered = [...listed].filter((tool) => judge(config, { tool }).gate !== 'deny');
  if (offered.length <= LIMITS.agent_tools) return offered;
  throw new Refusal('too_large', `\`tools\` names ${offered.length} tools, and the limit is ${LIMITS.agent_tools}.`);
}

/** Calling it ends the agent's work, so it is never run. */
const AUTOMATE_TOOL = typedTool({
  name: AUTOMATE,
  description:
    'Hands the conversation to the automation builder. Call it, and nothing else, when the person asks for work that ' +
    'repeats or starts by itself, or asks to build a workflow. Never call it for a question or for something to do once, now.',
  input: HandOver,
  call: () => null,
});

/** An errand's tools are named one by one, for the person whom it serves. */
export async function errandTools(rulebook: Rulebook, names: string[]): Promise<Tool[]> {
  const found = await toolbox(rulebook, { tools: names });
  return [...found, AUTOMATE_TOOL].filter(({ name }) => names.includes(name));
}

/** The names of all that these steps could call. */
export async function toolsUsed(rulebook: Rulebook, steps: CompiledStep[]): Promise<string[]> {
  const lists = steps.map(async ({ agent, wait, tool }) =>
    agent ? (await toolbox(rulebook, agent)).map(({ name }) => name) : wait ? [] : [tool],
  );
  return (await Promise.all(lists)).flat();
}
