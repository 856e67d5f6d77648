import type { z } from 'zod';
import { describeOutcome } from '../../core/approvals/wording.ts';
import type { GateAnswer, GateRequest } from '../../core/gate/schema.ts';
import { hashOf, parseJson } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import { POLICY } from '../../core/members/roles.ts';
import type { Verdict } from '../../core/policy/judge.ts';
import type { Transaction } from '../../store/transaction.ts';
import { ToolFailure } from '../../tools/tool.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { hold } from './hold.ts';
import type { Line, Look } from './hold.ts';
import { denied, judgeOutside, recordVerdict, subjectOf } from './proposal.ts';
import type { Subject } from './proposal.ts';
import { endCall, joinOrOpen, markTold, standingOf } from './record.ts';
import type { Standing } from './record.ts';

/** Says whether an outside agent may make a call itself. */
export async function askGate(
  tenant: Tenant,
  caller: Caller,
  request: z.output<typeof GateRequest>,
  line: Line,
): Promise<GateAnswer> {
  const { config, store } = tenant;
  const { args, wait } = request;
  const subject = subjectOf(tenant, caller, 'tool_gate', request);
  const judgeNow = await judgeOf(tenant, request.tool, args);
  const verdict = judgeNow();
  const key = caller.repeatable?.key;
  if (verdict.gate !== 'ask' && !key) {
    await store.note((log) => recordVerdict(log, subject, verdict));
    return policyAnswer(subject, verdict);
  }

  async function lookAt(tx: Transaction, id = ''): Promise<GateAnswer> {
    // Policy may have been reloaded while the request was held.
    const latest = judgeNow();
    if (latest.gate === 'deny') return answerByPolicy(tx, subject, latest);
    return answerFrom(tx, await standingOf(tx, config, caller.member, id, 'tool_gate'), key);
  }

  async function firstAnswer(tx: Transaction): Promise<GateAnswer> {
    const found = verdict.gate === 'ask' ? await joinOrOpen(tx, config, { subject, args, verdict }) : verdict;
    return 'call' in found ? answerFrom(tx, found, key) : answerByPolicy(tx, subject, found);
  }

  async function answerOnce(tx: Transaction, key: string): Promise<GateAnswer> {
    // How long a repeat waits is no part of what it asks.
    const repeatable = { key, fingerprint: hashOf(subject) };
    let fresh: GateAnswer | undefined;
    const kept = await once(tx, { ...caller, repeatable }, async () => JSON.stringify((fresh = await firstAnswer(tx))));
    if (fresh) return fresh;
    const earlier = parseJson(kept) as GateAnswer;
    if (verdict.gate === 'deny' && earlier.decision !== 'deny') return answerByPolicy(tx, subject, verdict);
    return earlier.decision === 'pending' ? lookAt(tx, earlier.approval_id) : { ...earlier, replayed: true };
  }

  const first = await store.write((tx) => (key ? answerOnce(tx, key) : firstAnswer(tx)));
  if (first.decision !== 'pending') return first;
  const look = async (tx: Transaction): Promise<Look<GateAnswer>> => asLook(await lookAt(tx, first.approval_id));
  return (await hold(tenant, line, asLook(first), wait * 1000, look)).answer;
}

const asLook = (answer: GateAnswer): Look<GateAnswer> => ({
  answer,
  awaits: answer.decision === 'pending' ? answer.approval_id : undefined,
});

/** Most names here are the agent's own, and only `tools` knows them. One that Tollgate knows has its class too. */
async function judgeOf(tenant: Tenant, name: string, args: JsonObject): Promise<() => Verdict> {
  try {
    const tool = (await tenant.tools.lookUp(name)) ?? { name };
    return () => judgeOutside(tenant, tool, args);
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    return () =>
      denied(judgeOutside(tenant, { name }, args), 'unavailable', 'its MCP server, which gives its class, is down');
  }
}

function answerByPolicy(tx: Transaction, subject: Subject, verdict: Verdict): GateAnswer {
  recordVerdict(tx, subject, verdict);
  return policyAnswer(subject, verdict);
}

function policyAnswer(subject: Subject, verdict: Verdict): GateAnswer {
  const decision = verdict.gate === 'deny' ? 'deny' : 'allow';
  return { decision, reason: verdict.reason, args_hash: subject.args_hash, decided_by: POLICY };
}

/** Answering `allow` is the claim, so an approval gives it once. */
async function answerFrom(tx: Transaction, standing: Standing, claim_key: string | undefined): Promise<GateAnswer> {
  const { call, approval } = standing;
  const about = { args_hash: approval.args_hash, approval_id: call.id };
  if (approval.status === 'pending') return { decision: 'pending', reason: approval.reason, ...about };
  const decided = { ...about, decided_by: approval.winning_decision?.actor ?? undefined };
  const allow = { decision: 'allow', reason: `It was ${describeOutcome(approval)}`, ...decided } as const;

  if (call.stage.is !== 'ended') {
    if (!(await tx.approvals.claim(approval.id, tx.at))) throw new Error(`${approval.id} cannot be claimed.`);
    const message = 'Another request has used its approval. Ask again.';
    await markTold(tx, await endCall(tx, standing, { outcome: 'released', message, claim_key }));
    await tx.approvals.close(approval.id);
    return allow;
  }
  if (claim_key !== undefined && claim_key === call.stage.claim_key) return { ...allow, replayed: true };
  await markTold(tx, standing);
  return { decision: 'deny', reason: call.stage.message, ...(approval.status === 'approved' ? about : decided) };
}
