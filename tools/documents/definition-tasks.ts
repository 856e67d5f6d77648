import { readAutomation } from '../../core/automations/read.ts';
import type { Config } from '../../core/config/schema.ts';
import { parseYaml } from '../../core/documents/yaml.ts';
import { compileOrchestration } from '../../core/orchestrations/compile.ts';
import type { Referenced } from '../../core/orchestrations/node-checks.ts';
import { locatorFor, readOrchestration } from '../../core/orchestrations/read.ts';
import type { Orchestration, Pins } from '../../core/orchestrations/schema.ts';
import { validateOrchestration } from '../../core/orchestrations/validate.ts';
import type { Problem } from '../../core/problems.ts';

/** The work on a definition whose cost grows with its text, which is the first parameter of each task. */
export const DEFINITION_TASKS = {
  readAutomation,

  locateProblems: (text: string, problems: Problem[]) => parseYaml(text).locate(problems),

  readOrchestration(text: string, expectedName?: string) {
    const { definition, problems } = readOrchestration(text, expectedName);
    return { definition, problems };
  },

  validateOrchestration: (
    text: string,
    { definition, pins }: { definition: Orchestration; pins?: Pins },
    config: Config,
    automations: [string, Referenced][],
  ) =>
    validateOrchestration(
      compileOrchestration(definition, pins),
      { config, automations: new Map(automations) },
      locatorFor(text),
    ),
};
