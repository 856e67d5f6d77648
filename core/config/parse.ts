import { modelProblems } from '../agents/validate.ts';
import { chatProblems } from '../chat/validate.ts';
import { salvage, shapeProblems } from '../documents/shape.ts';
import type { Salvaged } from '../documents/shape.ts';
import { parseYaml } from '../documents/yaml.ts';
import { invalid, messageOf } from '../errors.ts';
import { compileExpression } from '../expressions/cel.ts';
import { soleExpression } from '../expressions/template.ts';
import { isObject } from '../json.ts';
import { knowledgeProblems } from '../knowledge/settings.ts';
import { ADMIN, DECIDING, POLICY, unknownMember } from '../members/roles.ts';
import type { Directory } from '../members/roles.ts';
import { memoryProblems } from '../memory/settings.ts';
import { demandOf, strictest, unreachableQuorum } from '../policy/terms.ts';
import type { ApprovalRules } from '../policy/terms.ts';
import { unknownPeople } from '../policy/validate.ts';
import { unknownName } from '../problems.ts';
import type { Path, Problem } from '../problems.ts';
import { sealingProblems } from '../sealing/settings.ts';
import { webhookProblems } from '../triggers/validate.ts';
import { Config } from './schema.ts';

export type Environment = Record<string, string | undefined>;
type Draft = Salvaged<Config>;

const BUILT_IN_SOURCES = ['http', 'file', 'chat', 'memory', 'kb'];

/** Reads tollgate.yaml, or refuses with every mistake in it. `secrets` are the values taken from the environment. */
export function parseConfig(text: string, environment: Environment): { config: Config; secrets: string[] } {
  const file = parseYaml(text);
  const problems = [...file.problems];
  const secrets: string[] = [];

  const substitute = (value: unknown, path: Path): unknown => {
    if (Array.isArray(value)) return value.map((item, i) => substitute(item, [...path, i]));
    if (isObject(value)) {
      // A section whose entries are all commented out is an empty section.
      const entries = Object.entries(value).filter(
        ([key, item]) => item !== null || path.length > 0 || !(key in Config.shape),
      );
      return Object.fromEntries(entries.map(([key, item]) => [key, substitute(item, [...path, key])]));
    }
    if (typeof value !== 'string') return value;
    return value.replace(/(\$?)\$\{([A-Za-z_]\w*)\}/g, (whole, escaped: string, name: string) => {
      if (escaped) return whole.slice(1);
      const found = environment[name];
      if (found) secrets.push(found);
      else
        problems.push({
          path,
          message: `The environment variable ${name} is not set.`,
          suggestion: 'Export it first.',
        });
      return found ?? whole;
    });
  };

  if (file.data !== undefined) {
    const data = substitute(file.data, []);
    const misshapen = shapeProblems(Config, data);
    problems.push(...misshapen, ...meaningProblems(salvage(Config, data, misshapen), misshapen.length === 0));
    if (problems.length === 0) {
      const config = Config.parse(data);
      config.public_url &&= config.public_url.replace(/\/+$/, '');
      return { config: { ...config, members: { [ADMIN]: { role: 'admin' }, ...config.members } }, secrets };
    }
  }
  throw invalid('The config', file.locate(problems));
}

function* meaningProblems(config: Draft, wellShaped: boolean): Generator<Problem> {
  const directory = {
    members: { [ADMIN]: { role: 'admin' }, ...config.members },
    groups: config.groups ?? {},
  } as Directory;
  yield* memberProblems(config, directory);
  yield* sourceProblems(config);
  yield* chatProblems(config, directory);
  yield* webhookProblems(config);
  yield* modelProblems(config);
  yield* approvalProblems(
    config.conversations?.planner?.approval,
    ['conversations', 'planner', 'approval'],
    directory,
    wellShaped,
  );
  yield* memoryProblems(config);
  yield* knowledgeProblems(config);
  yield* sealingProblems(config);
  yield* approvalProblems(config.budgets?.approval, ['budgets', 'approval'], directory, wellShaped);

  for (const [i, rule] of (config.tools ?? []).entries()) {
    yield* conditionProblems(rule?.when, ['tools', i, 'when']);
    yield* approvalProblems(rule?.approval, ['tools', i, 'approval'], directory, wellShaped);
  }

  for (const [i, rule] of (config.approval_policy?.auto_approve ?? []).entries()) {
    const path = ['approval_policy', 'auto_approve', i];
    yield* conditionProblems(rule?.when, [...path, 'when']);
    if (rule && !rule.automation && !rule.step && /^\**$/.test(rule.tool ?? '')) {
      yield { path, message: 'This rule would cover every call.', suggestion: 'Name an automation, a step or a tool.' };
    }
  }
}

function approvalProblems(
  rules: Salvaged<ApprovalRules> | undefined,
  path: Path,
  directory: Directory,
  wellShaped: boolean,
): Problem[] {
  const unknown = unknownPeople(directory, rules, path);
  if (!wellShaped || unknown.length > 0) return unknown;
  const message = unreachableQuorum(directory, strictest([demandOf(undefined, rules as ApprovalRules | undefined)]));
  return message ? [{ path, message, suggestion: 'Add members who may decide.' }] : [];
}

function* memberProblems({ members = {}, groups = {} }: Draft, directory: Directory): Generator<Problem> {
  for (const [name, member] of Object.entries(members)) {
    const path = ['members', name];
    if (name === POLICY)
      yield { path, message: `"${POLICY}" names decisions by rules.`, suggestion: 'Use another name.' };
    if (name === ADMIN && member?.role !== 'admin') yield { path, message: 'The built-in admin has the role admin.' };
    const deciding = DECIDING.find((capability) => member?.capabilities?.includes(capability));
    if (member?.role === 'agent' && deciding) {
      yield {
        path: [...path, 'capabilities'],
        message: 'An agent may never decide.',
        suggestion: `Remove ${deciding}.`,
      };
    }
  }
  for (const [group, names = []] of Object.entries(groups)) {
    for (const [i, name] of names.entries()) if (name) yield* unknownMember(directory, name, ['groups', group, i]);
  }
}

function* sourceProblems({ mcp = {}, functions = {} }: Draft): Generator<Problem> {
  const taken = new Set(BUILT_IN_SOURCES);
  for (const [section, sources] of Object.entries({ mcp, functions })) {
    for (const name of Object.keys(sources)) {
      const message = `Tools named ${name}.* have another source already.`;
      if (taken.has(name.toLowerCase())) yield { path: [section, name], message, suggestion: 'Use another name.' };
      taken.add(name.toLowerCase());
    }
  }
  for (const [name, server] of Object.entries(mcp)) {
    const local = server?.command ?? server?.args ?? server?.env;
    const remote = server?.url ?? server?.headers;
    if ((local && remote) || !(server?.command ?? server?.url)) {
      yield { path: ['mcp', name], message: 'Give either `command` (with `args`, `env`) or `url` (with `headers`).' };
    }
  }
}

export function conditionProblems(when: string | undefined, path: Path): Problem[] {
  if (when === undefined) return [];
  try {
    const strangers = compileExpression(soleExpression(when)).references.filter(({ variable }) => variable !== 'args');
    return strangers.map(({ variable }) => unknownName('variable', variable, ['args'], path));
  } catch (error) {
    return [{ path, message: messageOf(error) }];
  }
}
