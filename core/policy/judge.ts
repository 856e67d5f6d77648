import { Budget } from '../expressions/budget.ts';
import { holds } from '../expressions/template.ts';
import type { JsonObject } from '../json.ts';
import { isReserved } from '../names.ts';
import { builtInClass } from './classes.ts';
import type { ToolNature } from './classes.ts';
import type { AutoApproveRule, Policy, ToolRule } from './schema.ts';
import { demandOf, needsPeople, strictest } from './terms.ts';
import type { Demand, Effect, Terms } from './terms.ts';

export interface Call {
  tool: ToolNature;
  /** Undefined while planning, when expressions have yet to supply them. */
  args?: JsonObject;
  /** Whether someone other than the automation's author chose the host. */
  url_is_supplied?: boolean;
  automation?: string;
  step_id?: string;
  /** What the step, or the approval being edited, asks beyond the policy. */
  demand?: Demand;
  /** The caller wants a gate even on a read. */
  wants_gate?: boolean;
  skip_approval?: boolean;
  cost?: number;
  /** The call is an outside agent's, at the tool gate or the gateway, where what nothing lists is denied. */
  outside?: boolean;
}

export interface Verdict {
  gate: 'pass' | 'release' | 'ask' | 'deny';
  effect: Effect;
  idempotent: boolean;
  terms: Terms;
  reason: string;
  /** The rule that denied or released the call. */
  rule?: string;
  /** Conditions that could not be evaluated. The verdict takes the stricter side of each. */
  depends_on: string[];
}

interface Ruling {
  effect: Effect;
  gated: boolean;
  isListed?: boolean;
  idempotent: boolean;
  demand: Demand;
  reason: string;
}

/** Ignores case, and `*` stands for any text. Taking the leftmost occurrence of each part needs no backtracking. */
export function matches(glob: string, name: string): boolean {
  const [prefix = '', ...parts] = glob.toLowerCase().split('*');
  const text = name.toLowerCase();
  const suffix = parts.pop();
  if (suffix === undefined) return text === prefix;
  if (!text.startsWith(prefix)) return false;
  let index = prefix.length;
  for (const part of parts) {
    index = text.indexOf(part, index);
    if (index < 0) return false;
    index += part.length;
  }
  return text.length - suffix.length >= index && text.endsWith(suffix);
}

/** Whether a pattern could match any tool of a source. */
export function mayReach(glob: string, source: string): boolean {
  const [start = ''] = glob.toLowerCase().split('*');
  const prefix = `${source.toLowerCase()}.`;
  return start.startsWith(prefix) || (glob.includes('*') && prefix.startsWith(start));
}

/** Any deny; then the first match in `tools`; then the built-in classes; then the rules that stand in for a person. */
export function judge(policy: Policy, call: Call): Verdict {
  const depends_on: string[] = [];
  const budget = new Budget();
  const test = (when: string | undefined): boolean | undefined => {
    if (when === undefined) return true;
    const answer = call.args && attempt(() => holds(when, { args: call.args }, budget));
    if (answer === undefined) depends_on.push(when);
    return answer;
  };
  const listed = policy.tools.flatMap((rule, i) => (matches(rule.match, call.tool.name) ? [{ rule, i }] : []));
  const place = ({ rule, i }: (typeof listed)[number]): string => `tools[${i}] (${rule.match})`;

  // While planning, a conditional deny is only a possibility; at a real call, doubt denies.
  const denial = listed.find(({ rule }) => rule.deny && (test(rule.when) ?? call.args !== undefined));

  // A rule whose condition is in doubt may or may not apply, so it joins whichever would apply without it.
  const rulings: Ruling[] = [];
  const settled = listed.some((entry) => {
    const applies = !entry.rule.deny && test(entry.rule.when);
    if (applies !== false) rulings.push(listedRuling(entry.rule, place(entry), call));
    return applies === true;
  });
  if (!settled) rulings.push(builtInRuling(call));

  const demands = rulings.map(({ demand }): Demand => ({
    ...demand,
    risk: demand.risk ?? call.demand?.risk ?? 'normal',
  }));
  const terms = strictest([...demands, call.demand ?? {}]);
  const gating = rulings.find((ruling) => ruling.gated);
  const verdict = {
    effect: rulings.some(({ effect }) => effect === 'write') ? 'write' : 'read',
    idempotent: rulings.every(({ idempotent }) => idempotent),
    terms,
    depends_on,
  } as const;

  if (denial) return { ...verdict, gate: 'deny', reason: `${place(denial)} denies it`, rule: place(denial) };
  // Without arguments, a conditional rule may yet apply.
  const isListed = settled || call.tool.declared !== undefined || (!call.args && rulings.length > 1);
  if (call.outside && !isListed)
    return { ...verdict, gate: 'deny', reason: 'no rule in `tools` lists this call', rule: 'unlisted' };
  if (!gating && !call.wants_gate) return { ...verdict, gate: 'pass', reason: rulings[0]?.reason ?? '' };
  const reason = gating?.reason ?? 'the step asks for approval';
  if (needsPeople(terms)) return { ...verdict, gate: 'ask', reason };
  if (call.skip_approval)
    return { ...verdict, gate: 'release', reason: 'the step has skip_approval', rule: 'skip_approval' };

  const builtIn = call.tool.declared?.release;
  if (builtIn && !call.wants_gate && !rulings.some((ruling) => ruling.isListed && ruling.gated)) {
    if (!call.args) depends_on.push(builtIn.reason);
    else if (builtIn.applies(call.args))
      return { ...verdict, gate: 'release', reason: builtIn.reason, rule: `built-in: ${call.tool.name}` };
  }
  // A risk that a step or a doubt has raised must not earn the release of a rule for that higher risk.
  const wasRaised = demands.some(({ risk }) => risk !== terms.risk);
  const exemptions = wasRaised ? [] : policy.approval_policy.auto_approve;
  const exemption = exemptions.find((rule) => covers(rule, call, terms) && test(rule.when));
  if (!exemption) return { ...verdict, gate: 'ask', reason };
  const rule = `auto_approve[${exemptions.indexOf(exemption)}]`;
  return { ...verdict, gate: 'release', rule, reason: exemption.reason ?? `${rule} covers it` };
}

function attempt(test: () => boolean): boolean | undefined {
  try {
    return test();
  } catch {
    return undefined;
  }
}

function builtInRuling({ tool, url_is_supplied }: Call): Ruling {
  const { effect, risk, reason } = builtInClass(tool);
  const ruling = { effect, idempotent: tool.declared?.idempotent ?? false, demand: { risk } };
  if (effect === 'read' && url_is_supplied && tool.name.startsWith('http.')) {
    return { ...ruling, gated: true, reason: 'an expression supplies its whole URL' };
  }
  return { ...ruling, gated: effect === 'write', reason };
}

function listedRuling(rule: ToolRule, place: string, call: Call): Ruling {
  const builtIn = builtInRuling(call);
  const risk = rule.risk ?? (rule.effect === 'read' ? undefined : builtIn.demand.risk);
  const asks = rule.approval !== undefined || rule.risk === 'high';
  const byEffect = rule.effect ? `${place} lists it as a ${rule.effect}` : builtIn.reason;
  return {
    effect: rule.effect ?? builtIn.effect,
    gated: asks || (rule.effect ? rule.effect === 'write' : builtIn.gated),
    isListed: true,
    idempotent: rule.idempotent ?? builtIn.idempotent,
    demand: demandOf(risk, rule.approval),
    reason: asks && rule.effect !== 'write' ? `${place} asks for approval` : byEffect,
  };
}

const covers = (rule: AutoApproveRule, call: Call, terms: Terms): boolean =>
  rule.risk === terms.risk &&
  (rule.automation === undefined || rule.automation === call.automation) &&
  // Saving an automation that a step's rule names takes an admin, and nobody saves Tollgate's own.
  (rule.step === undefined || rule.automation !== undefined || !isReserved(call.automation ?? '')) &&
  (rule.step === undefined || rule.step === call.step_id) &&
  (rule.tool === undefined || matches(rule.tool, call.tool.name)) &&
  (rule.max_cost === undefined || (call.cost ?? 0) < rule.max_cost);
