import { present } from '../../core/approvals/lifecycle.ts';
import type {
  Approval,
  ApprovalState,
  Decision,
  DecisionResult,
  ManyDecisions,
  Vote,
} from '../../core/approvals/schema.ts';
import {
  alreadySettled,
  countVote,
  requireOffered,
  requireVotable,
  requireWithinHearsay,
} from '../../core/approvals/votes.ts';
import { notFound, Refusal } from '../../core/errors.ts';
import { requireDecider } from '../../core/members/roles.ts';
import type { ApprovalRecord } from '../../store/tables/approvals.ts';
import type { Queries } from '../../store/transaction.ts';
import { findRootCredentialId, requireActiveCredential } from '../members/lineage.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { applyEdit, vetEdit } from './edit.ts';
import { ageApproval, changeApproval, wakeKeeper, withdrawVotes } from './record.ts';

export async function findApproval(from: Queries, id: string): Promise<ApprovalRecord> {
  const record = await from.approvals.find(id);
  if (!record) throw notFound('approval', id);
  return record;
}

/** Refuses as `decide` would, before a person is asked to confirm or to give a reason. */
export async function requireOpenTo({ config, store }: Tenant, caller: Caller, id: string): Promise<void> {
  requireDecider(config, caller);
  requireVotable(config, (await findApproval(store.read, id)).state, caller.member);
}

/** A revocation withdraws its token's votes. An earlier release left them in place until the next vote. */
async function revokedVotes(from: Queries, { votes }: ApprovalState): Promise<Vote[]> {
  const revoked: Vote[] = [];
  for (const vote of votes)
    if ((await from.tokens.find('id', await findRootCredentialId(from, vote)))?.revoked_at) revoked.push(vote);
  return revoked;
}

/** The one way in which a person decides, on every surface. An edit gives the approval that replaces this one. */
export async function decide(tenant: Tenant, caller: Caller, id: string, decision: Decision): Promise<Approval> {
  const { config, store } = tenant;
  requireDecider(config, caller);
  const edit = decision.args && (await vetEdit(tenant, caller, await findApproval(store.read, id), decision));

  const answer = await store.write(async (tx) => {
    const record = await findApproval(tx, id);
    const approval = await ageApproval(tx, config, record.state);
    // Returned, not thrown: the expiry must be committed although the vote is refused.
    if (approval.status !== record.state.status) {
      wakeKeeper(tx, approval);
      return alreadySettled(approval);
    }
    let latest: ApprovalState = approval;
    const decidedId = await once(tx, caller, async () => {
      requireVotable(config, approval, caller.member);
      requireOffered(approval, decision);
      await requireActiveCredential(tx, caller);
      const { member, credential, root_credential_id: created_with } = caller;
      const { choice, value, reason = null } = decision;
      const vote: Vote = {
        member,
        decision: decision.decision,
        reason,
        choice,
        value,
        credential,
        created_with,
        at: tx.at,
      };
      const standing = await withdrawVotes(tx, approval, await revokedVotes(tx, approval));
      if (caller.is_hearsay) requireWithinHearsay(standing, vote);
      latest = edit
        ? await applyEdit(tx, config, standing, edit, vote)
        : await changeApproval(tx, standing, countVote(config, standing, vote));
      if (edit || latest.status !== 'pending') wakeKeeper(tx, approval);
      return latest.id;
    });
    return decidedId === id ? { state: latest, args: record.args } : findApproval(tx, decidedId);
  });
  if (answer instanceof Refusal) throw answer;
  return present(config, answer.state, answer.args);
}

/** Decides exactly the approvals named, each on its own: one refusal stops no other. */
export function decideMany(
  tenant: Tenant,
  caller: Caller,
  { ids, ...decision }: ManyDecisions,
): Promise<DecisionResult[]> {
  requireDecider(tenant.config, caller);
  const decideOne = async (id: string): Promise<DecisionResult> => {
    const repeatable = caller.repeatable && { ...caller.repeatable, key: `${caller.repeatable.key} ${id}` };
    try {
      return { id, status: 200, approval: await decide(tenant, { ...caller, repeatable }, id, decision) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const problem = error.toProblem();
      return { id, status: problem.status, problem };
    }
  };
  return Promise.all([...new Set(ids)].map(decideOne));
}
