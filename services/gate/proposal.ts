import { Refusal } from '../../core/errors.ts';
import type { GateCall } from '../../core/gate/calls.ts';
import type { Labels } from '../../core/gate/schema.ts';
import { hashOf } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import { can, POLICY } from '../../core/members/roles.ts';
import { outsideRunId } from '../../core/names.ts';
import type { ToolNature } from '../../core/policy/classes.ts';
import { judge } from '../../core/policy/judge.ts';
import type { Verdict } from '../../core/policy/judge.ts';
import type { Log } from '../../store/store.ts';
import type { Caller, Rulebook, Tenant } from '../tenant.ts';

/** Who wants to call what. It is all that a receipt or a retry needs, and holds no arguments. */
export interface Subject {
  source: GateCall['source'];
  requested_by: string;
  agent: string | null;
  run_id: string | null;
  tool: string;
  args_hash: string;
}

export interface Proposal {
  subject: Subject;
  args: JsonObject;
  verdict: Verdict;
}

export const mayCall = ({ config }: Tenant, { role, member }: Caller): boolean =>
  role === 'agent' || can(config, member, 'run.start');

export function subjectOf(
  tenant: Tenant,
  caller: Caller,
  source: Subject['source'],
  { tool, args, agent, run_id }: Labels & { tool: string; args: JsonObject },
): Subject {
  if (!mayCall(tenant, caller))
    throw new Refusal('forbidden', `${caller.member} has the role ${caller.role}, which may not call tools.`);
  const labels = { agent: agent ?? null, run_id: outsideRunId(run_id) };
  return { source, requested_by: caller.member, ...labels, tool, args_hash: hashOf(args) };
}

/** No author stands behind an outside call: its whole URL is the caller's, and its spend is unknown. */
export const judgeOutside = ({ config }: Rulebook, tool: ToolNature, args?: JsonObject): Verdict =>
  judge(config, { tool, args, outside: true, url_is_supplied: true, cost: Infinity });

export const denied = (verdict: Verdict, rule: string, reason: string): Verdict => ({
  ...verdict,
  gate: 'deny',
  rule,
  reason,
});

/** A decision that no approval records. A read leaves only its receipt; the rest are also events. */
export function recordVerdict(
  log: Log,
  subject: Omit<Subject, 'source'> & { source: string },
  { gate, terms, rule, reason }: Verdict,
): void {
  const { source, requested_by, agent, run_id, tool, args_hash } = subject;
  const isDenied = gate === 'deny';
  log.record({
    decision: isDenied ? 'deny' : 'policy_approve',
    status: isDenied ? 'denied' : 'approved',
    actor: POLICY,
    source,
    requested_by,
    agent: agent ?? undefined,
    run_id,
    tool,
    args_hash,
    automation: null,
    step_id: null,
    item: null,
    risk: terms.risk,
    quorum: terms.quorum,
    votes: [],
    rule: rule ?? 'read',
    rule_reason: reason,
  });
  if (gate === 'pass') return;
  const data = { source, requested_by, tool, args_hash, rule: rule ?? null };
  log.emit(isDenied ? 'gate.denied' : 'gate.allowed', { actor: POLICY, run_id }, data);
}
