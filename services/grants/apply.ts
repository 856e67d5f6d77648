import { settled } from '../../core/approvals/lifecycle.ts';
import type { ApprovalState } from '../../core/approvals/schema.ts';
import { Budget } from '../../core/expressions/budget.ts';
import { beyondGrants, whyNotCovered } from '../../core/grants/cover.ts';
import type { AskingCall } from '../../core/grants/cover.ts';
import type { GrantState } from '../../core/grants/schema.ts';
import type { JsonObject } from '../../core/json.ts';
import { POLICY } from '../../core/members/roles.ts';
import type { Directory } from '../../core/members/roles.ts';
import { timestamp } from '../../core/time.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';

/** The tool's active grants, in the order in which they are used, each with why it does not cover this call. */
export async function* weighGrants(
  from: Queries,
  directory: Directory,
  call: AskingCall,
  args: JsonObject | undefined,
  now: number,
): AsyncGenerator<{ grant: GrantState; why_not?: string }> {
  const budget = new Budget();
  for (const grant of await from.grants.active(call.tool, timestamp(now))) {
    const why_not = whyNotCovered(directory, grant, call, args, now, budget);
    // A token is revoked when it may have been stolen, and the thief's grants must not outlive it.
    const isOrphan = !why_not && (await from.tokens.find('id', grant.created_with ?? grant.credential.id))?.revoked_at;
    yield { grant, why_not: isOrphan ? 'the token that made it has been revoked' : why_not };
  }
}

/** A new approval that is not stored yet: approved if a grant covers it, which spends a use, and otherwise unchanged. */
export async function underGrant(
  tx: Transaction,
  directory: Directory,
  approval: ApprovalState,
  args: JsonObject,
): Promise<ApprovalState> {
  if (approval.status !== 'pending' || beyondGrants(approval)) return approval;
  for await (const { grant, why_not } of weighGrants(tx, directory, approval, args, tx.now)) {
    if (why_not) continue;
    // A transaction is its tenant's only writer, so no other call can take this use.
    const uses = grant.uses + 1;
    await tx.grants.save({ ...grant, uses });
    const reason = `${grant.created_by}’s grant ${grant.id}, use ${uses} of ${grant.max_uses}`;
    return settled(approval, { decision: 'policy_approve', actor: POLICY, reason, rule: grant.id, decided_at: tx.at });
  }
  return approval;
}
