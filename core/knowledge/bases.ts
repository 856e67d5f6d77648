import type { Config } from '../config/schema.ts';
import { own } from '../json.ts';
import { matches } from '../policy/judge.ts';

/** The name of the built-in knowledge base, which is also the prefix of its tools. */
export const BUILT_IN = 'kb';

export const collectionScope = (name: string): string => `${BUILT_IN}:${name}`;

/** The full names of a knowledge base's two tools. */
export function toolsOfBase({ knowledge }: Config, base: string): { search: string; fetch: string } {
  const { search_tool = 'search', fetch_tool = 'get_document' } = own(knowledge.servers, base) ?? {};
  return { search: `${base}.${search_tool}`, fetch: `${base}.${fetch_tool}` };
}

/**
 * The knowledge bases that a turn is bound to: the selected MCP `context` if it is one, and otherwise each whose
 * search or fetch tool `tools` reaches, by name or by wildcard. No server is asked, so one that is down still binds.
 */
export function basesBound(config: Config, { tools = [], context }: { tools?: string[]; context?: string }): string[] {
  const servers = Object.entries(config.knowledge.servers);
  const all = [BUILT_IN, ...servers.flatMap(([name, server]) => (server.grounding_required ? name : []))];
  const selected = all.filter((base) => base.toLowerCase() === context?.toLowerCase());
  if (selected.length > 0) return selected;
  const isAllowed = (name: string): boolean => tools.some((pattern) => matches(pattern, name));
  return all.filter((base) => Object.values(toolsOfBase(config, base)).some(isAllowed));
}
