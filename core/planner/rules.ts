import { stringify } from 'yaml';
import { ASK } from '../agents/schema.ts';
import type { Automation } from '../automations/schema.ts';
import type { Config } from '../config/schema.ts';
import { mayUse } from '../conversations/reach.ts';
import type { Answer } from '../conversations/schema.ts';
import { EXACT_NUMBERS } from '../documents/yaml-numbers.ts';
import { describeProblem } from '../errors.ts';
import type { ToolNature } from '../policy/classes.ts';
import { judge } from '../policy/judge.ts';
import type { Problem } from '../problems.ts';
import type { BlockedCapability, PlannerSession, PlanState } from './schema.ts';

const stepsIn = (automation: Automation) =>
  (['steps', 'on_failure'] as const).flatMap((list) =>
    (automation[list] ?? []).map((step, i) => ({ step, path: [list, i] })),
  );

export const toolsIn = (automation: Automation): string[] => [
  ...new Set(
    stepsIn(automation).flatMap(({ step }) => step.tool ?? step.agent?.tools?.filter((tool) => tool !== ASK) ?? []),
  ),
];

/** What a person may write and a model may not: an exemption, or a pattern that tomorrow's tools would widen. */
export const libertiesIn = (automation: Automation): Problem[] =>
  stepsIn(automation).flatMap(({ step, path }) => [
    ...(step.skip_approval || step.risk === 'low'
      ? [{ path, message: 'The runtime places gates. Remove `skip_approval` and `risk: low`.' }]
      : []),
    ...(step.agent?.tools?.some((tool) => tool.includes('*'))
      ? [{ path: [...path, 'agent', 'tools'], message: 'Name each tool, with no `*`.' }]
      : []),
  ]);

export function blockedAmong(config: Config, plan: PlanState, catalogue: ToolNature[]): BlockedCapability[] {
  const seat = { requested_by: plan.requesting_actor, origin: plan.origin };
  return plan.required_tools.flatMap((name): BlockedCapability[] => {
    const tool = catalogue.find((one) => one.name === name);
    if (!tool) return [{ tool: name, cause: 'missing', reason: 'no connector offers it; an admin can add one' }];
    const { gate, reason } = judge(config, { tool });
    if (gate === 'deny') return [{ tool: name, cause: 'denied', reason }];
    if (plan.granted_tools.includes(name) || mayUse(config, seat, tool)) return [];
    return [
      { tool: name, cause: 'not_allowed', reason: `${seat.requested_by} may not use it from ${plan.origin.platform}` },
    ];
  });
}

/** No approval can supply a tool that is missing, or overrule a denial. */
export const isBeyondApproval = ({ blocked_capabilities }: PlanState): boolean =>
  blocked_capabilities.some(({ cause }) => cause !== 'not_allowed');

export function validationOf(plan: PlanState): PlannerSession['validation_state'] {
  if (plan.status === 'planning') return 'incomplete';
  if (isBeyondApproval(plan)) return 'blocked';
  if (!plan.automation || plan.status === 'clarifying' || plan.status === 'failed') return 'incomplete';
  if (plan.blocked_capabilities.length === 0) return 'valid';
  return plan.approval_status === 'pending' ? 'needs_approval' : 'blocked';
}

export function presentPlan(state: PlanState, public_url: string): PlannerSession {
  const { origin, run_id, rejected, ...plan } = state;
  return {
    ...plan,
    mode: 'workflow_planning',
    source_platform: origin.platform,
    source_channel: origin.channel,
    blocked_tools: plan.blocked_capabilities.map(({ tool }) => tool),
    validation_state: validationOf(state),
    yaml: plan.automation && stringify(plan.automation, EXACT_NUMBERS),
    review_url: `${public_url}/#/planner/${plan.id}`,
  };
}

const VERDICTS: Record<PlannerSession['validation_state'], string> = {
  valid: 'The draft is valid. Nothing runs until someone reviews and applies it.',
  needs_approval: 'An approver has been asked to allow what is blocked, for this plan alone.',
  blocked: 'It cannot be applied while anything is blocked.',
  incomplete: 'The draft is incomplete.',
};

/** A plan in a few lines, for chat and the terminal. */
export function describePlan(plan: PlannerSession): Answer {
  const { status, summary, questions, preview, blocked_capabilities, problems, error, applied } = plan;
  const steps = (preview?.steps ?? []).map(
    ({ id, tool, gate }, i) => `${i + 1}. ${id} (${tool})${gate === 'ask' ? ', asks for approval' : ''}`,
  );
  const blocked = blocked_capabilities.map(({ tool, reason }) => `Blocked: ${tool} (${reason})`);
  const lines = {
    planning: ['The planner is at work.'],
    clarifying: ['Before I draft this:', ...questions.map((question, i) => `${i + 1}. ${question}`), ...blocked],
    ready: [summary, ...steps, ...blocked, VERDICTS[plan.validation_state]],
    failed: [error, ...problems.slice(0, 3).map(describeProblem)],
    applied: [`It is saved as ${applied?.name ?? ''}.`],
    cancelled: ['The plan is cancelled. Nothing was created.'],
  }[status];
  return { reply: lines.filter(Boolean).join('\n'), link: { label: 'Review the plan', url: plan.review_url } };
}
