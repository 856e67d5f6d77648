import { Automation } from '../../core/automations/schema.ts';
import type { Config } from '../../core/config/schema.ts';
import { parseYaml } from '../../core/documents/yaml.ts';
import { invalid } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { compileOrchestration } from '../../core/orchestrations/compile.ts';
import type { Referenced } from '../../core/orchestrations/node-checks.ts';
import type { GraphProblem, Validation } from '../../core/orchestrations/problems.ts';
import { readOrchestration } from '../../core/orchestrations/read.ts';
import { validateOrchestration } from '../../core/orchestrations/validate.ts';
import { suggest } from '../../core/problems.ts';
import { readDocument } from '../../workers/config/documents.ts';

export type LocalAutomations = Map<string, Referenced>;

export function isOrchestration(text: string): boolean {
  const { data } = parseYaml(text);
  return isObject(data) && !('steps' in data) && ['nodes', 'edges', 'root'].some((key) => key in data);
}

/** A file that is no automation is passed over: it has a report of its own, or was not asked about. */
export async function automationsIn(files: string[]): Promise<LocalAutomations> {
  const found: LocalAutomations = new Map();
  for (const file of files) {
    const data = await readDocument(file)
      .then((text) => parseYaml(text).data)
      .catch(() => undefined);
    const definition = Automation.safeParse(data).data;
    if (definition) found.set(definition.name, { definition });
  }
  return found;
}

/** Turns the missing automations for which `excuse` has advice into warnings. Gives all warnings, or refuses. */
function settle(text: string, found: Validation, excuse: (name: string) => string | undefined): GraphProblem[] {
  const nodes = readOrchestration(text).definition?.nodes;
  const problems: GraphProblem[] = [];
  const warnings = [...found.warnings];
  for (const problem of found.problems) {
    const name = problem.code === 'missing_automation' ? nodes?.[problem.node ?? '']?.automation : undefined;
    const suggestion = name && excuse(name);
    if (suggestion) warnings.push({ ...problem, suggestion });
    else problems.push(problem);
  }
  if (problems.length > 0) throw invalid('The orchestration', problems);
  return warnings;
}

export const settleServerCheck = (text: string, found: Validation, local: LocalAutomations): GraphProblem[] =>
  settle(text, found, (name) => (local.has(name) ? 'Save its file on the server before you publish.' : undefined));

/** With no server, an automation that is in none of the files may still have been saved. */
export function checkOffline(text: string, config: Config, automations: LocalAutomations): GraphProblem[] {
  const { definition, problems, locate } = readOrchestration(text);
  if (!definition) throw invalid('The orchestration', problems);
  const found = validateOrchestration(compileOrchestration(definition), { config, automations }, locate);
  return settle(text, found, (name) =>
    `Only files were searched, as no server was asked. ${suggest(name, [...automations.keys()]) ?? ''}`.trim(),
  );
}
