import { approversOf } from '../approvals/lifecycle.ts';
import type { ApprovalState } from '../approvals/schema.ts';
import type { Automation } from '../automations/schema.ts';
import { expand } from '../members/roles.ts';
import type { Directory, Identity } from '../members/roles.ts';
import { isReserved } from '../names.ts';
import { mayReach } from '../policy/judge.ts';

// The only rule for who reads content. Whether a reader may know that a record exists is decided before it.

/** Null is a shared chat, whose participants are unknown. */
export type Reader = Pick<Identity, 'member' | 'role'> | null;

/** Who may read the content of one run, goal, approval or wait. */
export interface ContentScope {
  owner: string;
  /** The members and `group:` names who may read it besides `owner` and admins. Null if it is not restricted. */
  readers: string[] | null;
}

export function mayReadContent(directory: Directory, reader: Reader, { owner, readers }: ContentScope): boolean {
  if (readers === null) return true;
  if (reader === null) return false;
  return reader.role === 'admin' || reader.member === owner || expand(directory, readers).includes(reader.member);
}

export const createScope = (owner: string, isPrivate: boolean): ContentScope => ({
  owner,
  readers: isPrivate ? [] : null,
});

/** Whether `toolPattern` matches a tool that acts on the notes or documents of the calling member. */
export const isPrivateTool = (toolPattern: string): boolean =>
  mayReach(toolPattern, 'memory') || mayReach(toolPattern, 'kb');

/** Whether its runs may hold what only their requester may read. Conversations and plans have reserved names. */
export const isPrivateAutomation = ({ name, steps, on_failure = [] }: Automation): boolean =>
  isReserved(name) ||
  [...steps, ...on_failure].flatMap(({ tool, agent }) => tool ?? agent?.tools ?? []).some(isPrivateTool);

/** Adds the members who are asked about `approval` to the scope of its run or goal. A rule's release asks nobody. */
export function addApprovers(directory: Directory, scope: ContentScope, approval: ApprovalState): ContentScope {
  if (scope.readers === null || approval.winning_decision?.decision === 'policy_approve') return scope;
  const readers = [...scope.readers, ...approversOf(directory, approval), ...(approval.escalated_to ?? [])];
  return { ...scope, readers };
}
