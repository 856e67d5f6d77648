import type { Config } from '../config/schema.ts';
import type { Salvaged } from '../documents/shape.ts';
import { zoneNamed } from '../drafts/schedules.ts';
import { unknownName } from '../problems.ts';
import type { Path, Problem } from '../problems.ts';

export function* conversationProblems(config: Salvaged<Config>): Generator<Problem> {
  const { conversations = {}, members = {}, models = {}, mcp = {} } = config;
  const named: [string, string | undefined, object, Path][] = [
    ['model', conversations.model, models, ['model']],
    ['model', conversations.planner?.model, models, ['planner', 'model']],
    ['MCP server', conversations.planner?.docs_mcp, mcp, ['planner', 'docs_mcp']],
  ];
  for (const [kind, name, known, path] of named) {
    if (name !== undefined && !Object.hasOwn(known, name))
      yield unknownName(kind, name, Object.keys(known), ['conversations', ...path]);
  }
  for (const [name, { timezone } = {}] of Object.entries(members)) {
    if (timezone !== undefined && !zoneNamed(timezone))
      yield unknownName('time zone', timezone, Intl.supportedValuesOf('timeZone'), ['members', name, 'timezone']);
  }
}
