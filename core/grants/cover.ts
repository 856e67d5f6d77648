import type { ApprovalSource, ApprovalState } from '../approvals/schema.ts';
import { messageOf } from '../errors.ts';
import { Budget } from '../expressions/budget.ts';
import { holds } from '../expressions/template.ts';
import { hashOf } from '../json.ts';
import type { JsonObject } from '../json.ts';
import type { Directory } from '../members/roles.ts';
import { deciders } from '../policy/terms.ts';
import type { Grant, GrantScope, GrantState } from './schema.ts';
import { describeHolder } from './wording.ts';

/** What a grant needs to know of a call that would otherwise ask. */
export type AskingCall = Pick<ApprovalState, 'source' | 'tool' | 'terms' | Holder>;

type Holder = 'requested_by' | 'automation' | 'agent' | 'run_id';

/** What a call must share with a grant. A caller picks its own labels, so each counts only beside the member. */
export const SHARED: Record<GrantScope, Holder[]> = {
  run: ['requested_by', 'automation', 'run_id'],
  agent: ['requested_by', 'automation', 'agent'],
  member: ['requested_by'],
  anyone: [],
};

const TOOL_CALLS: ApprovalSource[] = ['step', 'agent_call', 'tool_gate', 'gateway'];

/** Why no grant at all can cover this, if that is so. */
export function beyondGrants({ source, terms }: Pick<AskingCall, 'source' | 'terms'>): string | undefined {
  if (!TOOL_CALLS.includes(source)) return `a grant covers only tool calls, and this one’s source is ${source}`;
  if (terms.risk === 'high') return 'a grant never covers high risk';
  return terms.quorum > 1 ? `a grant cannot stand in for a quorum of ${terms.quorum}` : undefined;
}

export function statusOf(
  { revoked_at, suspended_at, uses, max_uses, expires_at }: GrantState,
  now: number,
): Grant['status'] {
  if (revoked_at !== null) return 'revoked';
  if (uses >= max_uses) return 'used_up';
  if (now >= Date.parse(expires_at)) return 'expired';
  return suspended_at ? 'suspended' : 'active';
}

export const presentGrant = ({ created_with, suspended_at, ...grant }: GrantState, now: number): Grant => ({
  ...grant,
  status: statusOf({ ...grant, suspended_at }, now),
});

/** Why this grant does not cover this call. Undefined only if it does. */
export function whyNotCovered(
  directory: Directory,
  grant: GrantState,
  call: AskingCall,
  args: JsonObject | undefined,
  now: number,
  budget = new Budget(),
): string | undefined {
  const status = statusOf(grant, now);
  if (status !== 'active') return `it is ${status.replace('_', ' ')}`;
  if (grant.tool !== call.tool) return `it is for ${grant.tool}`;
  if (SHARED[grant.scope].some((key) => grant[key] !== call[key])) return `it is for ${describeHolder(grant)}`;
  if (!deciders(directory, { ...call.terms, requested_by: call.requested_by }).includes(grant.created_by))
    return `${grant.created_by} could not decide this call`;
  return beyondGrants(call) ?? (args ? whyNotThese(grant, args, budget) : 'that depends on the arguments');
}

/** A condition that cannot be evaluated does not hold. */
export function whyNotThese(
  { when, args_hash }: GrantState,
  args: JsonObject,
  budget = new Budget(),
): string | undefined {
  if (when === null) return hashOf(args) === args_hash ? undefined : 'it is for other arguments';
  try {
    return holds(when, { args }, budget) ? undefined : 'its condition is false';
  } catch (error) {
    return `its condition cannot be evaluated: ${messageOf(error).replace(/\.$/, '')}`;
  }
}
