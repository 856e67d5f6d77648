import type { ApprovalState } from '../approvals/schema.ts';
import { alreadySettled, requireApprover } from '../approvals/votes.ts';
import type { ReceiptFacts } from '../audit/receipts.ts';
import { conditionProblems } from '../config/parse.ts';
import { invalid, Refusal } from '../errors.ts';
import { hashOf } from '../json.ts';
import type { JsonObject } from '../json.ts';
import type { Directory, Identity } from '../members/roles.ts';
import { newId } from '../names.ts';
import { milliseconds, timestamp } from '../time.ts';
import { beyondGrants, SHARED, whyNotThese } from './cover.ts';
import type { GrantRequest, GrantState } from './schema.ts';

/** The grant that this member may make of an approval, or a refusal. `args` are the approval's, unless erased. */
export function newGrant(
  directory: Directory,
  { member, credential }: Identity,
  { state: approval, args }: { state: ApprovalState; args: JsonObject | null },
  { when, expires_after, max_uses, reason, ...request }: GrantRequest,
  now: number,
): GrantState {
  requireApprover(directory, approval, member);
  if (approval.status !== 'pending' && approval.status !== 'approved') throw alreadySettled(approval);
  const beyond = beyondGrants(approval);
  if (beyond) throw new Refusal('invalid', `${approval.id} cannot become a grant: ${beyond}.`);

  const { scope = approval.run_id === null ? 'agent' : 'run' } = request;
  const problems = conditionProblems(when, ['when']);
  if (scope === 'run' && approval.run_id === null)
    problems.push({ path: ['scope'], message: 'This call names no run.', suggestion: 'Use `agent`.' });
  if (problems.length > 0) throw invalid('The grant', problems);

  const grant: GrantState = {
    id: newId('grt', now),
    approval_id: approval.id,
    tool: approval.tool,
    when: when ?? null,
    args_hash: when === undefined ? approval.args_hash : null,
    scope,
    requested_by: null,
    automation: null,
    agent: null,
    run_id: null,
    ...Object.fromEntries(SHARED[scope].map((key) => [key, approval[key]])),
    uses: 0,
    max_uses,
    expires_at: timestamp(now + milliseconds(expires_after)),
    reason: reason ?? null,
    created_by: member,
    credential,
    created_at: timestamp(now),
    revoked_by: null,
    revoked_at: null,
  };
  // A condition that misses the very call it was written for is a mistake.
  const miss = args && whyNotThese(grant, args);
  if (miss) throw invalid('The grant', [{ path: ['when'], message: `It would not cover ${approval.id}: ${miss}.` }]);
  return grant;
}

/** A condition may quote arguments, so the receipt has only the hash of what was granted. */
export function grantReceipt(
  decision: 'grant' | 'revoke',
  grant: GrantState,
  { requested_by, terms }: ApprovalState,
  { member, credential }: Identity,
  at: string,
): ReceiptFacts {
  const { id, tool, when, args_hash, scope, automation, agent, run_id, max_uses, expires_at } = grant;
  return {
    decision,
    status: decision === 'grant' ? 'granted' : 'revoked',
    actor: member,
    source: 'grant',
    rule: id,
    run_id,
    automation,
    agent: agent ?? undefined,
    step_id: null,
    item: null,
    requested_by,
    tool,
    args_hash: hashOf({ when, args_hash }),
    rule_reason: `from ${grant.approval_id}; scope ${scope}; ${max_uses} uses; until ${expires_at}`,
    risk: terms.risk,
    quorum: 1,
    votes: [{ member, decision, credential, at }],
    reason_hash: decision === 'grant' && grant.reason ? hashOf(grant.reason) : undefined,
  };
}
