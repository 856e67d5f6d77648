import { describeProblem, Refusal } from '../errors.ts';
import { getBudget } from '../expressions/budget.ts';
import type { Scope } from '../expressions/cel.ts';
import { asText, render } from '../expressions/template.ts';
import { measure } from '../json.ts';
import type { Json, JsonObject } from '../json.ts';
import { unknownMember } from '../members/roles.ts';
import type { Directory } from '../members/roles.ts';
import type { Path } from '../problems.ts';
import type { ApprovalState } from './schema.ts';

/** The members and groups that an author named, with expressions evaluated. A name that is nobody's is refused. */
export function renderPeople(
  directory: Directory,
  written: string | string[] | undefined,
  scope: Scope,
  path: Path,
): string[] | undefined {
  if (written === undefined) return undefined;
  const names = [render(written, scope)].flat(2).map(asText);
  const [stranger] = names.flatMap((name) => unknownMember(directory, name, path));
  if (stranger) throw new Refusal('invalid', describeProblem(stranger));
  return names;
}

/** What an author wrote for the card, with expressions evaluated. */
export function renderWording(
  { title, summary, fields = {} }: { title?: string; summary?: string; fields?: JsonObject },
  scope: Scope,
  untitled: string,
): Pick<ApprovalState, 'title' | 'summary' | 'fields'> {
  const budget = getBudget(scope);
  const text = (template: Json): string => asText(render(template, scope, budget));
  const wording = {
    title: title === undefined ? untitled : text(title),
    summary: summary === undefined ? null : text(summary),
    fields: Object.entries(fields).map(([label, value]) => ({ label, value: text(value) })),
  };
  measure('The approval’s text', wording);
  return wording;
}
