import { errandId } from '../../core/agents/errands.ts';
import type { Config } from '../../core/config/schema.ts';
import { mayUse } from '../../core/conversations/reach.ts';
import { Refusal } from '../../core/errors.ts';
import { plannerPrompt, plannerSystem, Proposal, proposalSchema } from '../../core/planner/prompts.ts';
import { blockedAmong, isBeyondApproval, libertiesIn, toolsIn, validationOf } from '../../core/planner/rules.ts';
import { PLANNER_LIMITS } from '../../core/planner/schema.ts';
import type { PlanState } from '../../core/planner/schema.ts';
import { judge } from '../../core/policy/judge.ts';
import type { Problem } from '../../core/problems.ts';
import { isUnderWay } from '../../core/runs/state.ts';
import type { Transaction } from '../../store/transaction.ts';
import { callsOf, findErrand, openErrand } from '../agents/errands.ts';
import { planAutomation } from '../automations/plan.ts';
import type { Tenant } from '../tenant.ts';
import { askForTools } from './capabilities.ts';
import { announce, savePlan } from './record.ts';

// A round is one run of the model, and then the validator's look at what it gave.

export const plannerModel = ({ conversations }: Config): string => conversations.planner.model ?? conversations.model;

/** Everything comes from the store, so it is safe to repeat. The end of a run wakes it. */
export async function advancePlan(tenant: Tenant, id: string): Promise<null> {
  const plan = await tenant.store.read.drafts.plans.find(id);
  if (plan?.status === 'planning') await (plan.run_id ? hearModel(tenant, plan, plan.run_id) : askModel(tenant, plan));
  return null;
}

/** It may have been cancelled meanwhile. */
const ifUnchanged = (
  { store }: Tenant,
  plan: PlanState,
  work: (tx: Transaction) => Promise<PlanState>,
): Promise<void> =>
  store.write(async (tx) => {
    const latest = await tx.drafts.plans.find(plan.id);
    if (latest?.status === 'planning' && latest.run_id === plan.run_id && latest.run_ids.length === plan.run_ids.length)
      await savePlan(tx, await work(tx));
  });

async function askModel(tenant: Tenant, plan: PlanState): Promise<void> {
  const { config } = tenant;
  const seat = { requested_by: plan.requesting_actor, origin: plan.origin };
  const judged = (await tenant.tools.list()).tools.map((tool) => ({ tool, ...judge(config, { tool }) }));
  const catalogue = judged
    .filter(({ gate }) => gate !== 'deny')
    .map(({ tool, effect }) => ({ ...tool, effect, allowed: mayUse(config, seat, tool) }))
    .map(({ name, effect, allowed, description, input_schema }) => ({
      name,
      effect,
      allowed,
      description,
      input_schema,
    }));
  const { docs_mcp } = config.conversations.planner;
  const tools = judged
    .filter(({ tool, gate }) => gate === 'pass' && docs_mcp !== undefined && tool.name.startsWith(`${docs_mcp}.`))
    .map(({ tool }) => tool.name);
  const request = {
    id: errandId(plan.id, plan.run_ids.length + 1),
    requested_by: plan.requesting_actor,
    tools,
    system: plannerSystem(tools.length > 0),
    prompt: plannerPrompt(config, plan, catalogue, plan.problems),
  };
  await ifUnchanged(tenant, plan, async (tx) => {
    await openErrand(tenant, tx, { kind: 'planner', model: plannerModel(config), output: proposalSchema() }, request);
    return {
      ...plan,
      run_id: request.id,
      run_ids: [...plan.run_ids, request.id],
      docs_mcp_enabled: tools.length > 0,
      allowed_tools: catalogue.filter(({ allowed }) => allowed).map(({ name }) => name),
    };
  });
}

async function hearModel(tenant: Tenant, plan: PlanState, run_id: string): Promise<void> {
  const { read } = tenant.store;
  const { status, result, error } = await findErrand(read, run_id);
  if (isUnderWay(status)) return;
  const consulted = (await callsOf(read, run_id)).filter(({ state }) => state.status === 'succeeded');
  const heard = { ...plan, run_id: null, rejected: undefined, problems: [], automation: null, preview: null };
  const next: PlanState = result
    ? await examine(tenant, heard, Proposal.parse(result.json), plan.rejected?.repairs ?? 0)
    : {
        ...heard,
        status: 'failed',
        error: `The planner’s model gave no draft. ${error?.message ?? `Its run was ${status}.`}`,
      };
  await ifUnchanged(tenant, plan, (tx) => {
    if (consulted.length > 0)
      announce(tx, next, 'docs_mcp.used', { tools: [...new Set(consulted.map(({ tool }) => tool))] });
    return conclude(tenant, tx, next);
  });
}

async function examine(tenant: Tenant, heard: PlanState, proposal: Proposal, repairs: number): Promise<PlanState> {
  const { automation: draft, ...told } = proposal;
  const { tools } = await tenant.tools.list();
  const withBlocks = (plan: PlanState): PlanState => ({
    ...plan,
    blocked_capabilities: blockedAmong(tenant.config, plan, tools),
  });
  const plan = withBlocks({ ...heard, ...told });
  if (plan.questions.length > 0) return { ...plan, status: 'clarifying' };
  if (!draft && isBeyondApproval(plan)) return { ...plan, status: 'ready' };

  let problems: Problem[] = [
    { path: [], message: 'Give an automation with no requirement missing, or ask questions.' },
  ];
  try {
    if (draft && plan.missing_requirements.length === 0) {
      const { definition, plan: preview } = await planAutomation(tenant, JSON.stringify(draft));
      problems = libertiesIn(definition);
      if (await tenant.store.read.automations.latest(definition.name))
        problems.push({ path: ['name'], message: 'An automation has this name already. Choose another.' });
      const lacking = plan.blocked_capabilities.filter(({ cause }) => cause === 'missing').map(({ tool }) => tool);
      const required_tools = [...new Set([...toolsIn(definition), ...lacking])];
      if (problems.length === 0)
        return withBlocks({ ...plan, status: 'ready', automation: definition, preview, required_tools });
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    problems = (error.details.problems as Problem[] | undefined) ?? [{ path: [], message: error.message }];
  }
  return repairs < PLANNER_LIMITS.repairs
    ? { ...plan, problems, rejected: { draft, repairs: repairs + 1 } }
    : {
        ...plan,
        problems,
        status: 'failed',
        error: `The draft was still not valid after ${repairs} repairs. Say more, to try again.`,
      };
}

/** Gives a round's outcome its events, and its approval if it needs one. */
async function conclude(tenant: Tenant, tx: Transaction, outcome: PlanState): Promise<PlanState> {
  let plan = outcome;
  const { status, automation, questions, missing_requirements, blocked_capabilities, problems } = plan;
  if (automation) {
    plan = { ...plan, revision: plan.revision + 1, draft_id: `${plan.id}-draft-${plan.revision + 1}` };
    announce(tx, plan, plan.revision === 1 ? 'draft.created' : 'draft.updated', { revision: plan.revision });
  }
  if (status === 'clarifying')
    announce(tx, plan, 'requirements.missing', { questions: questions.length, missing: missing_requirements.length });
  if (status !== 'planning' && blocked_capabilities.length > 0) {
    // A missing tool's name is a model's text, which has no place in an event.
    const tools = blocked_capabilities.filter(({ cause }) => cause !== 'missing').map(({ tool }) => tool);
    announce(tx, plan, 'capability.blocked', { tools, missing: blocked_capabilities.length - tools.length });
    if (automation && !isBeyondApproval(plan)) plan = await askForTools(tenant, tx, plan);
  }
  if (automation ?? problems.length > 0)
    announce(tx, plan, 'draft.validated', { validation_state: validationOf(plan), problems: problems.length });
  if (status === 'ready') announce(tx, plan, 'review.ready');
  if (status === 'failed') announce(tx, plan, 'session.failed');
  return plan;
}
