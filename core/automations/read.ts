import type { Config } from '../config/schema.ts';
import { salvage, shapeProblems } from '../documents/shape.ts';
import { parseYaml } from '../documents/yaml.ts';
import { invalid } from '../errors.ts';
import { isObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { withoutEchoes } from '../problems.ts';
import type { Path, Problem } from '../problems.ts';
import { Automation } from './schema.ts';
import { meaningProblems, stepsOf } from './validate.ts';
import type { Draft } from './validate.ts';

export interface AutomationReading {
  /** Present if there are no problems. */
  definition?: Automation;
  /** Otherwise, the definition without its invalid values. */
  draft?: Draft;
  problems: Problem[];
  /** The paths of the values that have the wrong shape. */
  misshapen: Path[];
}

/** Parses an automation's YAML or JSON, and makes every check that needs no tool. */
export function readAutomation(text: string, config: Config, expectedName?: string): AutomationReading {
  const file = parseYaml(text);
  if (file.data === undefined) throw invalid('The automation', file.locate(file.problems));
  const data = expectedName !== undefined && isObject(file.data) ? { name: expectedName, ...file.data } : file.data;
  if (JSON.stringify(data).split('${{').length - 1 > LIMITS.expressions) {
    const message = `An automation has at most ${LIMITS.expressions} expressions.`;
    throw invalid('The automation', file.locate([{ path: [], message }]));
  }

  const misshapen = shapeProblems(Automation, data);
  const draft = salvage(Automation, data, misshapen);
  // A faulty `for_each` still makes a loop, in which `item` means something.
  for (const { step } of stepsOf(draft)) if ('for_each' in step) step.for_each ??= [];
  const problems = withoutEchoes([
    ...file.problems,
    ...misshapen,
    ...meaningProblems(draft, config).take(LIMITS.problems),
  ]).slice(0, LIMITS.problems);
  if (expectedName !== undefined && draft.name !== undefined && draft.name !== expectedName) {
    const message = `The URL calls this automation "${expectedName}".`;
    problems.push({ path: ['name'], message, suggestion: 'Use one name.' });
  }
  if (problems.length === 0) return { definition: Automation.parse(data), problems, misshapen: [] };
  return { draft, problems, misshapen: misshapen.slice(0, LIMITS.problems).map(({ path }) => path) };
}
