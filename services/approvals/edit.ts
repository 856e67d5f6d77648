import { approvalId, newApproval } from '../../core/approvals/lifecycle.ts';
import type { ApprovalState, Decision, Vote } from '../../core/approvals/schema.ts';
import { countVote, requireApprover, requireOffered } from '../../core/approvals/votes.ts';
import { Refusal } from '../../core/errors.ts';
import { hashOf } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Directory } from '../../core/members/roles.ts';
import { judge } from '../../core/policy/judge.ts';
import { strictest, unreachableQuorum } from '../../core/policy/terms.ts';
import type { Terms } from '../../core/policy/terms.ts';
import type { ApprovalRecord } from '../../store/tables/approvals.ts';
import type { Transaction } from '../../store/transaction.ts';
import { admit } from '../../tools/catalogue.ts';
import { ToolFailure } from '../../tools/tool.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { changeApproval, openApproval } from './record.ts';

export interface VettedEdit {
  args: JsonObject;
  terms: Terms;
}

/** Puts edited arguments through every check that the first ones passed. Undefined if there is nothing to edit. */
export async function vetEdit(
  tenant: Tenant,
  caller: Caller,
  { state }: ApprovalRecord,
  decision: Decision,
): Promise<VettedEdit | undefined> {
  const { config, tools } = tenant;
  const { args } = decision;
  if (!args || state.status !== 'pending') return undefined;
  requireApprover(config, state, caller.member);
  requireOffered(state, decision);
  if (hashOf(args) === state.args_hash) return undefined;

  const tool = await tools.find(state.tool).catch((error: unknown) => {
    throw error instanceof ToolFailure
      ? new Refusal('conflict', `The edit cannot be checked now. ${tenant.redact(error.message)}`)
      : error;
  });
  await admit(tool, args);
  // A low risk may have come from a rule that the new arguments no longer meet, so it is not passed on.
  const verdict = judge(config, {
    tool,
    args,
    outside: state.source === 'gateway',
    demand: { ...state.terms, risk: undefined },
  });
  if (verdict.gate === 'deny') throw new Refusal('invalid', `These arguments are not allowed: ${verdict.reason}.`);
  const terms = strictest([state.terms, verdict.terms]);
  const outOfReach = unreachableQuorum(config, { ...terms, requested_by: state.requested_by });
  if (outOfReach) throw new Refusal('invalid', `With these arguments it could never be approved. ${outOfReach}`);
  return { args, terms };
}

/** Supersedes an approval. Earlier votes were for other arguments, so the new one starts with the editor's alone. */
export async function applyEdit(
  tx: Transaction,
  directory: Directory,
  old: ApprovalState,
  { args, terms }: VettedEdit,
  vote: Vote,
): Promise<ApprovalState> {
  const id = approvalId(old.id, 'edit');
  const fresh = newApproval({ ...old, id, terms, supersedes: old.id }, args, tx.now);
  const edit = {
    from_approval_id: old.id,
    from_args_hash: old.args_hash,
    to_approval_id: id,
    to_args_hash: fresh.args_hash,
  };
  const earlier = (a: string, b: string): string => (a < b ? a : b);
  // Editing buys no time.
  const timing = {
    expires_at: earlier(old.expires_at, fresh.expires_at),
    escalate_at:
      old.escalate_at ?? (fresh.escalate_at !== null && fresh.escalate_at < old.expires_at ? fresh.escalate_at : null),
  };
  const state = countVote(directory, { ...fresh, ...timing, edit }, vote);
  await changeApproval(tx, old, {
    ...countVote(directory, old, { ...vote, decision: 'edit' }),
    superseded_by: id,
    edit,
  });
  await openApproval(tx, { state, args });
  return state;
}
