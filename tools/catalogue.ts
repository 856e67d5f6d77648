import { resolve } from 'node:path';
import { platformsOf } from '../core/chat/routing.ts';
import type { Config } from '../core/config/schema.ts';
import { describeProblem, invalid, messageOf, Refusal } from '../core/errors.ts';
import { measure } from '../core/json.ts';
import type { JsonObject } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import { matches, mayReach } from '../core/policy/judge.ts';
import { under, unknownName } from '../core/problems.ts';
import type { Store } from '../store/store.ts';
import { chatTools } from './chat.ts';
import type { QueueNote } from './chat.ts';
import { egressOf } from './egress/egress.ts';
import { fileTools } from './files/tools.ts';
import { httpTools } from './http/tools.ts';
import { teamActivityTools } from './team-activities.ts';
import type { TemporalPort } from './temporal.ts';
import type { Tool, ToolSource } from './tool.ts';

/** What tools need from a running server. */
export interface ServerParts {
  queueNote: QueueNote;
  temporal: TemporalPort;
  /** Throws where no server runs. */
  tenant: () => { store: Store };
  /** Receives what the process of a functions module prints. */
  logOutput: (source: string, text: string) => void;
}

/** Every tool that a tenant's steps can call, by the prefix of its name. */
export class Catalogue {
  constructor(private readonly sources: Map<string, ToolSource>) {}

  /** `folder` is where the config's relative paths start. */
  static async open(
    config: Config,
    folder: string,
    { queueNote, temporal, tenant, logOutput }: ServerParts,
    more: [string, ToolSource][],
  ): Promise<Catalogue> {
    const sources = new Map([
      ['http', httpTools(config)],
      ['file', fileTools(resolve(folder, config.files.root))],
      ...more,
    ]);
    if (platformsOf(config.channels).length > 0) sources.set('chat', chatTools(config, queueNote));
    const catalogue = new Catalogue(sources);
    try {
      for (const [name, settings] of Object.entries(config.functions)) {
        const { module, max_memory_mb } = settings;
        if (module === undefined) {
          sources.set(name, teamActivityTools(name, settings, temporal));
          continue;
        }
        const { openFunctionSource } = await import('./functions/source.ts');
        const source = await openFunctionSource(name, {
          file: resolve(folder, module),
          max_memory_bytes: max_memory_mb ? max_memory_mb * 2 ** 20 : LIMITS.function_memory_bytes,
          onOutput: (text) => void logOutput(name, text),
        });
        sources.set(name, source);
      }
    } catch (error) {
      await catalogue.close();
      throw error;
    }
    for (const [name, server] of Object.entries(config.mcp)) {
      const { McpSource } = await import('./mcp/server.ts');
      sources.set(name, new McpSource(name, server, folder, egressOf(config), () => tenant().store));
    }
    return catalogue;
  }

  /** Throws a ToolFailure if the tool's server cannot be reached. */
  async lookUp(name: string): Promise<Tool | undefined> {
    return (await this.sources.get(name.split('.')[0] ?? '')?.tools())?.get(name);
  }

  /** Refuses an unknown name. */
  async find(name: string): Promise<Tool> {
    const tool = await this.lookUp(name);
    if (tool) return tool;
    const prefix = name.split('.')[0] ?? '';
    const tools = await this.sources.get(prefix)?.tools();
    const problem = unknownName('tool', name, [...(tools?.keys() ?? [])], []);
    const { suggestion } = unknownName('source', prefix, [...this.sources.keys()], []);
    problem.suggestion ??= `No source of tools is called "${prefix}". ${suggestion ?? ''}`;
    throw new Refusal('invalid', describeProblem(problem), { problems: [problem] });
  }

  /** Only the sources that the pattern can reach are asked. */
  async matching(pattern: string): Promise<Tool[]> {
    const reached = [...this.sources].filter(([name]) => mayReach(pattern, name));
    const lists = await Promise.all(reached.map(async ([, source]) => [...(await source.tools()).values()]));
    return lists.flat().filter(({ name }) => matches(pattern, name));
  }

  /** With `refresh`, `unavailable` is the state of each server now; without it, a list may come from the cache. */
  async list({ refresh = false } = {}): Promise<{ tools: Tool[]; unavailable: { source: string; error: string }[] }> {
    const unavailable: { source: string; error: string }[] = [];
    const lists = [...this.sources].map(async ([source, tools]) => {
      try {
        return [...(await ((refresh ? tools.refreshTools?.() : undefined) ?? tools.tools())).values()];
      } catch (error) {
        unavailable.push({ source, error: messageOf(error) });
        return [];
      }
    });
    return { tools: (await Promise.all(lists)).flat(), unavailable };
  }

  async close(): Promise<void> {
    await Promise.all([...this.sources.values()].map(async (source) => source.close?.()));
  }
}

/** Refuses arguments that the tool would not take, so that nobody is asked to approve a call that cannot run. */
export async function admit(tool: Tool, args: JsonObject): Promise<void> {
  measure('`args`', args);
  const problems = await tool.check(args);
  if (problems.length > 0) throw invalid(`The call to ${tool.name}`, under(['args'], problems));
  await tool.permit?.(args);
}
