import type { Failure } from '../../core/calls/outcome.ts';
import { pendingResult, resultOf, statusResult, withNote } from '../../core/gate/results.ts';
import type { McpResult } from '../../core/gate/results.ts';
import type { Labels } from '../../core/gate/schema.ts';
import type { JsonObject } from '../../core/json.ts';
import { newId } from '../../core/names.ts';
import type { Verdict } from '../../core/policy/judge.ts';
import { milliseconds } from '../../core/time.ts';
import type { Transaction } from '../../store/transaction.ts';
import { admit } from '../../tools/catalogue.ts';
import type { Tool } from '../../tools/tool.ts';
import { wakeKeeper } from '../approvals/record.ts';
import { formatFailure, getIdempotency } from '../calls/ledger.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { hold } from './hold.ts';
import type { Line, Look } from './hold.ts';
import { judgeAtGateway } from './offer.ts';
import { denied, judgeOutside, recordVerdict, subjectOf } from './proposal.ts';
import type { Proposal, Subject } from './proposal.ts';
import { joinOrOpen, markTold, standingOf } from './record.ts';
import type { Standing } from './record.ts';
import { claimAndSend, createCallOptions } from './send.ts';

/** Makes an outside agent's call for it, if and when that is allowed. */
export async function callThroughGateway(
  tenant: Tenant,
  caller: Caller,
  request: Labels & { tool: string; args: JsonObject },
  line: Line,
): Promise<McpResult> {
  const { tool: name, args } = request;
  const subject = subjectOf(tenant, caller, 'gateway', request);
  const tool = await tenant.tools.lookUp(name);
  const verdict = tool ? judgeAtGateway(tenant, tool, args) : judgeOutside(tenant, { name }, args);
  if (!tool || verdict.gate === 'deny') {
    const denial = verdict.gate === 'deny' ? verdict : denied(verdict, 'unknown', 'there is no such tool');
    return tenant.store.write((tx) => refuse(tx, subject, denial));
  }
  await admit(tool, args);
  const proposal = { subject, args, verdict };
  return verdict.gate === 'pass' ? read(tenant, tool, proposal) : gated(tenant, tool, proposal, line);
}

/** Waits on a call that was answered "pending". */
export async function awaitGatewayCall(
  tenant: Tenant,
  { member }: Caller,
  id: string,
  line: Line,
  ms = milliseconds(tenant.config.gate.hold),
): Promise<McpResult> {
  const look = lookAt(tenant, member, id);
  return (await hold(tenant, line, await tenant.store.write(look), ms, look)).answer;
}

export const createFailureResult = ({ redact }: Tenant, failure: Failure): McpResult =>
  statusResult('failed', formatFailure(redact, failure));

function refuse(tx: Transaction, subject: Subject, verdict: Verdict): McpResult {
  recordVerdict(tx, subject, verdict);
  return statusResult('denied', `${subject.tool} is denied by policy: ${verdict.reason}`);
}

/** A read changes nothing, so it runs while its receipt goes to disk. Its answer waits for both. */
async function read(tenant: Tenant, tool: Tool, { subject, args, verdict }: Proposal): Promise<McpResult> {
  const id = newId('call', Date.now());
  const options = { id, member: subject.requested_by, effect: 'read', idempotency_key: id } as const;
  const call = tenant.calls.create(createCallOptions(tenant, tool, args, options));
  call.start();
  const [outcome] = await Promise.all([call.ended, tenant.store.note((log) => recordVerdict(log, subject, verdict))]);
  return 'result' in outcome ? (outcome.result as McpResult) : createFailureResult(tenant, outcome.failure);
}

async function gated(tenant: Tenant, tool: Tool, proposal: Proposal, line: Line): Promise<McpResult> {
  const { config, store } = tenant;
  const { subject } = proposal;
  let released: Standing | undefined;
  const { value: first } = await claimAndSend(tenant, tool, proposal, async (tx, claim): Promise<Look<McpResult>> => {
    const found = await joinOrOpen(tx, config, proposal, getIdempotency(tool, proposal.verdict));
    if (!('call' in found)) return { answer: refuse(tx, subject, found) };
    // What a rule or a grant releases is not stored, so only this request can send it.
    if (found.is_new && found.approval.status === 'approved') return lookOf(tx, (released = await claim(found)));
    // Its sender may have died, which a workflow finds out.
    const { stage } = found.call;
    if (stage.is === 'sending' || (stage.is === 'asking' && stage.earlier)) wakeKeeper(tx, found.approval);
    return lookOf(tx, found);
  });
  if (!first.awaits) return first.answer;

  const id = (first.answer.structuredContent as { approval_id: string }).approval_id;
  let last = first;
  try {
    last = await hold(tenant, line, first, milliseconds(config.gate.hold), lookAt(tenant, subject.requested_by, id));
    return last.answer;
  } finally {
    // It has no workflow yet, and needs one only if its result must wait for the agent.
    const { approval } = released ?? {};
    if (approval && last.awaits) await store.write((tx) => wakeKeeper(tx, approval));
  }
}

const lookAt =
  ({ config }: Tenant, member: string, id: string) =>
  async (tx: Transaction): Promise<Look<McpResult>> =>
    lookOf(tx, await standingOf(tx, config, member, id, 'gateway'));

async function lookOf(tx: Transaction, standing: Standing): Promise<Look<McpResult>> {
  const { call, approval } = standing;
  const { id, stage } = call;
  if (stage.is !== 'ended') return { answer: pendingResult(id, situationOf(standing)), awaits: approval.id };

  await markTold(tx, standing);
  const kept = (await tx.gateCalls.result(id)) as McpResult | undefined;
  if (approval.winning_decision?.rule) {
    await tx.gateCalls.eraseResult(id);
    await tx.approvals.close(approval.id);
  }
  const { value } = approval.winning_decision ?? {};
  const answer = kept ?? (value === undefined ? statusResult(stage.outcome, stage.message, id) : resultOf(value));
  const [asked] = approval.id === id ? [] : await tx.approvals.states([id]);
  if (!asked?.superseded_by) return { answer };
  const { actor, reason } = asked.winning_decision ?? {};
  return {
    answer: withNote(answer, `${actor ?? ''} edited the arguments of this call${reason ? `: ${reason}` : '.'}`),
  };
}

function situationOf({ approval: { status, source, tool } }: Standing): string {
  if (status !== 'pending') return `${tool} is approved, and Tollgate is making the call.`;
  return source === 'uncertain_write'
    ? `${tool} was sent, and may have taken effect. A person has been asked whether to send it again.`
    : `${tool} has not run. A person has been asked, and Tollgate will make the call once they approve.`;
}
