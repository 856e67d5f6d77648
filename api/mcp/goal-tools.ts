import { z } from 'zod';
import { resultOf } from '../../core/gate/results.ts';
import { Emission, StartGoal } from '../../core/goals/schema.ts';
import { hashOf, Json } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { can } from '../../core/members/roles.ts';
import type { Capability } from '../../core/members/roles.ts';
import { Id, Name } from '../../core/names.ts';
import { DryRunRequest } from '../../core/orchestrations/records.ts';
import { Orchestration } from '../../core/orchestrations/schema.ts';
import { PageQuery } from '../../core/pages.ts';
import { listAutomations } from '../../services/automations/versions.ts';
import { controlGoal, decideHandoff, emitHandoff } from '../../services/goals/control.ts';
import { getGoal, getGoalBudgets, listArtifacts } from '../../services/goals/read.ts';
import { planRecovery } from '../../services/goals/recovery.ts';
import { startGoal } from '../../services/goals/start.ts';
import { dryRun, validateDraft } from '../../services/orchestrations/checks.ts';
import { saveDraft } from '../../services/orchestrations/drafts.ts';
import { publishDraft } from '../../services/orchestrations/versions.ts';
import { getRun } from '../../services/runs/read.ts';
import type { Caller, Tenant } from '../../services/tenant.ts';
import { getWait } from '../../services/waits/read.ts';
import { resolveWait } from '../../services/waits/resolve.ts';
import { IdempotencyKey } from '../route.ts';
import type { OwnTool } from './own-tools.ts';

type Audience = OwnTool['isFor'];

const holding =
  (capability: Capability): Audience =>
  ({ config }, { member }) =>
    can(config, member, capability);
const starters: Audience = ({ config }, { member }) =>
  can(config, member, 'run.start') || (config.members[member]?.may_run?.length ?? 0) > 0;
const watchers: Audience = (tenant, caller) => starters(tenant, caller) || holding('read')(tenant, caller);

/** With an `idempotency_key` among its arguments, a tool shares the ledger that `Idempotency-Key` uses. */
function tool<Shape extends z.ZodRawShape>(
  name: string,
  isFor: Audience,
  description: string,
  shape: Shape,
  serve: (tenant: Tenant, caller: Caller, args: z.infer<z.ZodObject<Shape>>) => Promise<object>,
): OwnTool {
  return {
    name,
    description,
    isFor,
    input: z.strictObject(shape),
    async call(args, { tenant, caller }) {
      const { idempotency_key: key } = args as { idempotency_key?: string };
      const repeatable = key === undefined ? undefined : { key: hashOf([name, key]), fingerprint: hashOf(args) };
      return resultOf((await serve(tenant, { ...caller, repeatable }, args as z.infer<z.ZodObject<Shape>>)) as Json);
    },
  };
}

const idempotency_key = IdempotencyKey.describe('Your own name for this request. Repeating it does nothing twice');
const reason = z.string().max(LIMITS.reason_characters).optional();
const [goal_id, name] = [Id, Name.describe('The orchestration’s name')];
const authors = holding('orchestration.write');

export const GOAL_TOOLS: OwnTool[] = [
  tool(
    'automation_list',
    holding('read'),
    'Lists the automations that nodes can run.',
    { cursor: Name.optional() },
    (tenant, caller, { cursor }) => listAutomations(tenant, caller, { cursor, limit: LIMITS.page_items }),
  ),
  tool(
    'orchestration_create_draft',
    authors,
    'Saves a draft of a graph of automations, waits and terminals, and says what is wrong with it. To change a draft, give its `revision`.',
    { ...Orchestration.shape, revision: z.int().min(1).optional(), idempotency_key },
    (tenant, caller, { revision, idempotency_key: _, ...definition }) =>
      saveDraft(tenant, caller, definition.name, JSON.stringify(definition, null, 2), revision ?? 0),
  ),
  tool(
    'orchestration_validate',
    authors,
    'Says what would stop a draft from being published.',
    { name },
    (tenant, caller, args) => validateDraft(tenant, caller, args.name),
  ),
  tool(
    'orchestration_dry_run',
    authors,
    'Says whether a transition would be allowed. It changes nothing.',
    { name, ...DryRunRequest.shape },
    (tenant, caller, args) => dryRun(tenant, caller, args.name, args),
  ),
  tool(
    'orchestration_publish',
    authors,
    'Publishes a valid draft as a version that never changes.',
    { name, idempotency_key },
    (tenant, caller, args) => publishDraft(tenant, caller, args.name),
  ),
  tool(
    'goal_start',
    starters,
    'Starts a goal. It then moves by itself: look at it with goal_get.',
    { ...StartGoal.shape, idempotency_key },
    startGoal,
  ),
  tool(
    'goal_get',
    watchers,
    'Gives a goal with its limits, and `actions`: all that can be done for it now.',
    { goal_id },
    async (tenant, caller, { goal_id: id }) => ({
      ...(await getGoal(tenant, caller, id)),
      budgets: await getGoalBudgets(tenant, caller, id),
      actions: (await planRecovery(tenant, caller, id)).actions,
    }),
  ),
  tool(
    'goal_artifacts',
    watchers,
    'Lists what a goal’s nodes have made, oldest first.',
    { goal_id, cursor: PageQuery.shape.cursor },
    (tenant, caller, args) => listArtifacts(tenant, caller, args.goal_id, { cursor: args.cursor, limit: 20 }),
  ),
  tool('run_get', watchers, 'Gives a run with its steps and output.', { run_id: Id }, (tenant, caller, args) =>
    getRun(tenant, caller, args.run_id),
  ),
  tool(
    'goal_cancel',
    starters,
    'Ends a goal, with its run, waits and approvals.',
    { goal_id, reason, idempotency_key },
    (tenant, caller, args) => controlGoal(tenant, caller, args.goal_id, 'cancel', { reason: args.reason }),
  ),
  tool(
    'goal_control',
    starters,
    'Pauses or resumes a goal, or brings one back from a failure: `retry` carries on from the step that failed, and `rerun` begins the node afresh.',
    { goal_id, action: z.enum(['pause', 'resume', 'retry', 'rerun']), reason, idempotency_key },
    (tenant, caller, args) => controlGoal(tenant, caller, args.goal_id, args.action, { reason: args.reason }),
  ),
  tool(
    'handoff_emit',
    starters,
    'Says which edge a goal in awaiting_transition takes.',
    { goal_id, ...Emission.shape, idempotency_key },
    (tenant, caller, args) => emitHandoff(tenant, caller, args.goal_id, args),
  ),
  tool(
    'goal_complete',
    starters,
    'Sends a goal in awaiting_transition along an edge into a terminal.',
    { goal_id, ...Emission.shape, idempotency_key },
    (tenant, caller, args) => emitHandoff(tenant, caller, args.goal_id, args, true),
  ),
  tool(
    'handoff_approve',
    holding('orchestration.approve'),
    'Casts your vote on a handoff that waits for approval.',
    { goal_id, handoff_id: Id, decision: z.enum(['approve', 'reject']), reason, idempotency_key },
    (tenant, caller, args) =>
      decideHandoff(tenant, caller, args.goal_id, args.handoff_id, { decision: args.decision, reason: args.reason }),
  ),
  tool(
    'wait_inspect',
    watchers,
    'Gives a wait: what it waits for, until when, and the schema of its payload.',
    { wait_id: Id },
    (tenant, caller, args) => getWait(tenant, caller, args.wait_id),
  ),
  tool(
    'wait_resolve',
    holding('orchestration.resolve_wait'),
    'Says that a condition holds, which ends its wait.',
    { wait_id: Id, payload: Json.optional(), idempotency_key },
    (tenant, caller, args) => resolveWait(tenant, caller, args.wait_id, args),
  ),
];
