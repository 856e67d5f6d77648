import type { Salvaged } from '../documents/shape.ts';
import { Refusal } from '../errors.ts';
import { unknownMember } from '../members/roles.ts';
import type { Directory } from '../members/roles.ts';
import type { Path, Problem } from '../problems.ts';
import { unreachableQuorum } from './terms.ts';
import type { ApprovalRules, Terms } from './terms.ts';

/** The names among an approval's `approvers` and `escalate_to` that are nobody's. */
export const unknownPeople = (
  directory: Directory,
  rules: Salvaged<ApprovalRules> | undefined,
  path: Path,
): Problem[] =>
  (['approvers', 'escalate_to'] as const).flatMap((key) =>
    (rules?.[key] ?? []).flatMap((name, i) =>
      name === undefined ? [] : unknownMember(directory, name, [...path, key, i]),
    ),
  );

export function requireReachableQuorum(directory: Directory, terms: Terms, requested_by: string): void {
  const outOfReach = unreachableQuorum(directory, { ...terms, requested_by });
  if (outOfReach) throw new Refusal('invalid', outOfReach);
}
