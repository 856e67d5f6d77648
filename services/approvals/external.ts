import type { ExternalRequest, Withdrawal } from '../../core/approvals/external.ts';
import { newApproval } from '../../core/approvals/lifecycle.ts';
import type { Approval } from '../../core/approvals/schema.ts';
import { alreadySettled } from '../../core/approvals/votes.ts';
import { invalid, Refusal } from '../../core/errors.ts';
import { hashOf } from '../../core/json.ts';
import { requireCapability } from '../../core/members/roles.ts';
import { newId, outsideRunId } from '../../core/names.ts';
import { judge } from '../../core/policy/judge.ts';
import { demandOf } from '../../core/policy/terms.ts';
import { requireReachableQuorum, unknownPeople } from '../../core/policy/validate.ts';
import { recordVerdict } from '../gate/proposal.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { vetCallback } from './callbacks.ts';
import { findApproval } from './decide.ts';
import { getApproval } from './inbox.ts';
import { openApproval, wakeKeeper, withdrawApproval } from './record.ts';

/** Asks people on behalf of code that runs elsewhere. `tools` can deny it or tighten its terms, and no rule answers it. */
export async function askExternally(tenant: Tenant, caller: Caller, request: ExternalRequest): Promise<Approval> {
  const { config, store } = tenant;
  if (caller.role !== 'agent') requireCapability(config, caller, 'run.start');
  const { title, summary = null, args, tool = 'external', risk, approval, agent = null, callback } = request;
  const verdict = judge(config, { tool: { name: tool }, args, demand: demandOf(risk, approval) });
  const { terms } = verdict;
  const requested_by = caller.member;
  const subject = { source: 'external', tool, requested_by, agent, run_id: outsideRunId(request.run_id) } as const;
  if (verdict.gate === 'deny') {
    await store.write((tx) => recordVerdict(tx, { ...subject, args_hash: hashOf(args) }, verdict));
    throw new Refusal('forbidden', `${tool} is denied by policy: ${verdict.reason}.`);
  }

  const id = await store.write((tx) =>
    once(tx, caller, async () => {
      const strangers = unknownPeople(config, approval, ['approval']);
      if (strangers.length > 0) throw invalid('The request', strangers);
      requireReachableQuorum(config, terms, requested_by);
      if (callback) vetCallback(config, caller, callback);
      const wording = { title, summary, reason: 'code that runs outside Tollgate asks for it' };
      const asked = { ...subject, ...wording, id: newId('apr', tx.now), terms };
      await openApproval(tx, { state: newApproval(asked, args, tx.now), args });
      if (callback) await tx.callbacks.add(asked.id, callback);
      return asked.id;
    }),
  );
  return getApproval(tenant, caller, id);
}

/** Takes back a question that is no longer wanted. Withdrawing it again changes nothing. */
export async function withdraw(tenant: Tenant, caller: Caller, id: string, { reason }: Withdrawal): Promise<Approval> {
  const { source, requested_by } = await getApproval(tenant, caller, id);
  if (requested_by !== caller.member) requireCapability(tenant.config, caller, 'run.control');
  if (source !== 'external') {
    throw new Refusal('conflict', `${id} was not made with POST /approvals. Reject it, or cancel what asked for it.`);
  }
  await tenant.store.write(async (tx) => {
    const { state } = await findApproval(tx, id);
    if (state.status === 'cancelled') return;
    if (state.status !== 'pending') throw alreadySettled(state);
    await withdrawApproval(tx, id, caller.member, reason ?? 'it was withdrawn');
    wakeKeeper(tx, state);
  });
  return getApproval(tenant, caller, id);
}
