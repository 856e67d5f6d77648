import { callOf } from '../../core/automations/compile.ts';
import type { CompiledStep } from '../../core/automations/compile.ts';
import { invalid, Refusal } from '../../core/errors.ts';
import { isTemplate } from '../../core/expressions/template.ts';
import type { AskingCall } from '../../core/grants/cover.ts';
import { own } from '../../core/json.ts';
import { requireCapability } from '../../core/members/roles.ts';
import { outsideRunId } from '../../core/names.ts';
import { rulesNaming } from '../../core/policy/explanation.ts';
import type { Explanation, PolicyQuestion } from '../../core/policy/explanation.ts';
import { judge } from '../../core/policy/judge.ts';
import { deciders, needsPeople, unreachableQuorum } from '../../core/policy/terms.ts';
import { unknownName } from '../../core/problems.ts';
import { admit } from '../../tools/catalogue.ts';
import { ToolFailure } from '../../tools/tool.ts';
import { compiledVersion, latestVersion } from '../automations/versions.ts';
import { judgeAtGateway } from '../gate/offer.ts';
import { judgeOutside } from '../gate/proposal.ts';
import { weighGrants } from '../grants/apply.ts';
import { Visibility } from '../members/visibility.ts';
import type { Caller, Rulebook, Tenant } from '../tenant.ts';

/** What a call would get now, and why. It calls nothing, asks nobody and spends no grant. */
export async function explainCall(tenant: Tenant, caller: Caller, asked: PolicyQuestion): Promise<Explanation> {
  const { config, store } = tenant;
  requireCapability(config, caller, 'read');
  const question = { member: caller.member, ...asked, ...(await runNamed(tenant, asked)) };
  const { explanation, call } = await explainByConfig(tenant, question, await stepNamed(tenant, question));
  if (explanation.gate !== 'ask') return explanation;

  const grants: Explanation['grants'] = [];
  const visibility = new Visibility(config, store.read, caller);
  for await (const { grant, why_not = null } of weighGrants(store.read, config, call, question.args, Date.now())) {
    // Whether a private grant covers `args` would confirm a guess about its own arguments.
    const isReadable = await visibility.mayReadGrant(grant);
    grants.push({
      id: grant.id,
      created_by: grant.created_by,
      why_not: isReadable ? why_not : 'its terms are private',
    });
  }
  const covering = grants.find(({ why_not }) => why_not === null);
  if (!covering) return { ...explanation, grants };
  const reason = `${explanation.reason}, and ${covering.created_by}’s grant covers it`;
  return { ...explanation, grants, gate: 'grant', rule: covering.id, reason };
}

/** One of Tollgate's own runs says whose it is, and of what. */
async function runNamed({ store }: Tenant, { run_id, source = 'step' }: PolicyQuestion) {
  const run = run_id !== undefined && source === 'step' ? await store.read.runs.find(run_id) : undefined;
  return run && { member: run.requested_by, automation: run.automation, version: run.version, cost: run.spend.cost };
}

async function stepNamed(
  tenant: Tenant,
  { automation, step, tool, version }: PolicyQuestion & { version?: number },
): Promise<CompiledStep | undefined> {
  if (step === undefined) return undefined;
  if (automation === undefined) throw invalid('The request', [{ path: ['step'], message: 'Name its automation too.' }]);
  const compiled = await compiledVersion(tenant, automation, version ?? (await latestVersion(tenant, automation)));
  const steps = [...compiled.steps, ...compiled.on_failure];
  const found = steps.find(({ id }) => id === step);
  const ids = steps.map(({ id }) => id);
  if (!found) throw invalid('The request', [unknownName('step', step, ids, ['step'])]);
  if (found.tool === tool) return found;
  throw invalid('The request', [{ path: ['tool'], message: `The step ${step} calls ${found.tool}.` }]);
}

/** The part that needs no server. */
export async function explainByConfig(
  rulebook: Rulebook,
  question: PolicyQuestion & { member: string; cost?: number },
  step?: CompiledStep,
): Promise<{ explanation: Explanation; call: AskingCall }> {
  const { config, tools, redact } = rulebook;
  const { tool: name, args, member, automation, agent, run_id, cost } = question;
  const { role } = own(config.members, member) ?? {};
  if (!role) throw invalid('The request', [unknownName('member', member, Object.keys(config.members), ['member'])]);
  const known = await tools.lookUp(name).catch((error: unknown) => {
    if (!(error instanceof ToolFailure)) throw error;
    throw new Refusal('conflict', `${name} cannot be classed now. ${redact(error.message)}`);
  });
  const { source = automation !== undefined || (known && role !== 'agent') ? 'step' : 'tool_gate' } = question;
  // At the tool gate the agent makes the call, so the tool need not be one of Tollgate's, nor the arguments fit one.
  const made = source === 'tool_gate' ? undefined : (known ?? (await tools.find(name)));
  const tool = known ?? { name };

  const named = [step?.approval?.approvers ?? []].flat();
  const approvers = named.length > 0 && !named.some(isTemplate) ? named : undefined;
  const inRun = step
    ? callOf(automation ?? '', step, tool, { approvers })
    : { tool, automation, step_id: question.step };
  const verdict =
    source === 'step'
      ? judge(config, { ...inRun, args, cost })
      : made
        ? judgeAtGateway(rulebook, made, args)
        : judgeOutside(rulebook, tool, args);
  const { gate, reason, rule = null, effect, terms } = verdict;
  const electorate = { ...terms, requested_by: member };
  const refusal =
    made && args && gate !== 'deny' ? await admit(made, args).then(() => undefined, ifRefused) : undefined;

  const explanation: Explanation = {
    tool: name,
    source,
    member,
    gate,
    reason,
    rule,
    effect,
    risk: terms.risk,
    quorum: terms.quorum,
    approvers: deciders(config, electorate),
    needs_people: needsPeople(terms) ?? null,
    obstacle: refusal ?? (gate === 'ask' ? unreachableQuorum(config, electorate) : undefined) ?? null,
    depends_on: [...new Set([...verdict.depends_on, ...named.filter(isTemplate)])],
    rules: rulesNaming(config, question),
    grants: [],
  };
  const holder =
    source === 'step'
      ? { automation: automation ?? null, agent: null, run_id: run_id ?? null }
      : { automation: null, agent: agent ?? null, run_id: outsideRunId(run_id) };
  return { explanation, call: { source, tool: name, terms, requested_by: member, ...holder } };
}

function ifRefused(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  throw error;
}
