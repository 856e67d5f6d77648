import type { Salvaged } from '../documents/shape.ts';
import { compileExpression } from '../expressions/cel.ts';
import type { Reference } from '../expressions/cel.ts';
import { parseTemplate, soleExpression, templatesIn } from '../expressions/template.ts';
import type { Path } from '../problems.ts';
import type { WaitSpec } from '../waits/schema.ts';
import type { Step } from './schema.ts';

/** A place that holds expressions. Reading its references compiles them, and throws if they are faulty. */
export interface Site {
  path: Path;
  references: () => Reference[];
}

export const sitesIn = (value: unknown, prefix: Path): Site[] =>
  [...templatesIn(value, prefix)].map(({ text, path }) => ({
    path,
    references: () => parseTemplate(text).sources.flatMap((source) => compileExpression(source).references),
  }));

/** A text that can only be an expression, so that its braces are optional. */
export const soleSite = (text: string, path: Path): Site => ({
  path,
  references: () => compileExpression(soleExpression(text)).references,
});

/** What is evaluated when a wait begins. Its `if` is asked later, of each delivery, and its `schema` is plain data. */
export const sitesOfWait = (wait: Salvaged<WaitSpec> | undefined, prefix: Path): Site[] =>
  sitesIn({ ...wait, if: undefined, schema: undefined }, prefix);

export function sitesOf(step: Salvaged<Step>): Site[] {
  const sole = (key: 'if' | 'check' | 'for_each'): Site[] => {
    const text = step[key];
    return typeof text === 'string' ? [soleSite(text, [key])] : sitesIn(text, [key]);
  };
  const rendered = [
    ...sitesIn(step.args, ['args']),
    ...sitesIn(step.approval, ['approval']),
    ...sitesIn({ prompt: step.agent?.prompt, system: step.agent?.system }, ['agent']),
    ...sitesOfWait(step.wait, ['wait']),
  ];
  return [...sole('if'), ...sole('for_each'), ...rendered, ...sole('check')];
}
