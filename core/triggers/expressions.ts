import { soleSite } from '../automations/expressions.ts';
import type { Site } from '../automations/expressions.ts';
import { messageOf } from '../errors.ts';
import { unknownName } from '../problems.ts';
import type { Path, Problem } from '../problems.ts';

/** The variables that an expression may name, each with its fields if they are known. */
export type Variables = Record<string, string[] | undefined>;

export const OF_A_DELIVERY: Variables = { body: undefined, headers: undefined, event: ['id', 'type'] };

/** The mistakes in expressions that are evaluated outside any run. */
export function expressionProblems(sites: Site[], variables: Variables): Problem[] {
  const names = Object.keys(variables);
  return sites.flatMap(({ path, references }) => {
    try {
      const problems = references().flatMap(({ variable, field }) => {
        if (!names.includes(variable)) return unknownName('variable', variable, names, path);
        const fields = variables[variable];
        if (field === undefined || !fields || fields.includes(field)) return [];
        return unknownName(`field of ${variable}`, field, fields, path);
      });
      return [...new Map(problems.map((problem) => [problem.message, problem])).values()];
    } catch (error) {
      return { path, message: messageOf(error) };
    }
  });
}

export const deliveryConditionProblems = (condition: string | undefined, path: Path): Problem[] =>
  expressionProblems(condition === undefined ? [] : [soleSite(condition, path)], OF_A_DELIVERY);

export function unknownWebhook(name: string, webhooks: object, path: Path): Problem {
  const problem = unknownName('webhook', name, Object.keys(webhooks), path);
  return { ...problem, suggestion: problem.suggestion ?? 'Add it under `webhooks` in tollgate.yaml.' };
}
