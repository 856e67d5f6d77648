import { Refusal } from '../errors.ts';
import { own } from '../json.ts';
import { can } from '../members/roles.ts';
import type { Directory } from '../members/roles.ts';
import type { Note } from './schema.ts';

const resolved = (scope: string, member: string): string => (scope === 'private' ? `member:${member}` : scope);

/** What a member reads, whatever their role. `only` can narrow it and never widen it. */
export function scopesOf({ members }: Directory, member: string, only?: string[]): string[] {
  const found = own(members, member);
  if (!found) return [];
  const departments = [...new Set(found.departments)].map((name) => `department:${name}`);
  const wanted = only?.map((scope) => resolved(scope, member));
  return ['tenant', ...departments, `member:${member}`].filter((scope) => wanted?.includes(scope) ?? true);
}

export function writableScope(directory: Directory, member: string, wanted = 'private'): string {
  const [scope] = scopesOf(directory, member, [wanted]);
  if (!scope) {
    const theirs = scopesOf(directory, member).join(', ') || 'none';
    throw new Refusal('forbidden', `${wanted} is not among the scopes of ${member}, which are: ${theirs}.`);
  }
  if (scope === 'tenant' && !can(directory, member, 'knowledge.write'))
    throw new Refusal('forbidden', `${member} lacks "knowledge.write", which a note for the whole tenant needs.`);
  return scope;
}

/** For a note that the member can read. */
export function requireRemovable(directory: Directory, member: string, note: Note): void {
  if (note.created_by === member || can(directory, member, 'knowledge.write')) return;
  throw new Refusal('forbidden', `${note.created_by} wrote ${note.id}. Removing it needs "knowledge.write".`);
}
