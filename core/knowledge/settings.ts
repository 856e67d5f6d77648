import { z } from 'zod';
import type { Config } from '../config/schema.ts';
import type { Salvaged } from '../documents/shape.ts';
import { Name } from '../names.ts';
import { unknownName } from '../problems.ts';
import type { Problem } from '../problems.ts';

const word = (fallback: string, meaning: string) => z.string().min(1).default(fallback).describe(meaning);

export const KnowledgeServer = z.strictObject({
  grounding_required: z
    .boolean()
    .default(true)
    .describe('Conversations that reach it must consult it before they answer'),
  search_tool: word('search', 'The tool that lists matching documents'),
  query_arg: word('query', 'Its argument for the question'),
  fetch_tool: word('get_document', 'The tool that gives one whole document'),
  id_arg: word('id', 'Its argument for the document'),
  id_field: z.string().min(1).optional().describe('The field of a search hit that names its document'),
});
export type KnowledgeServer = z.infer<typeof KnowledgeServer>;

export const KnowledgeSettings = z.strictObject({
  model: Name.optional().describe('One of `models`, to choose the sentences of a grounded reply. Default: rules do'),
  servers: z.record(z.string(), KnowledgeServer).default({}).describe('Those of `mcp` that are knowledge bases'),
});

export function* knowledgeProblems({ knowledge, models = {}, mcp = {} }: Salvaged<Config>): Generator<Problem> {
  if (knowledge?.model !== undefined && !Object.hasOwn(models, knowledge.model))
    yield unknownName('model', knowledge.model, Object.keys(models), ['knowledge', 'model']);
  for (const name of Object.keys(knowledge?.servers ?? {})) {
    if (!Object.hasOwn(mcp, name))
      yield unknownName('MCP server', name, Object.keys(mcp), ['knowledge', 'servers', name]);
  }
}
