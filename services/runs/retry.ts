import { ownerOf } from '../../core/agents/journal.ts';
import { RESTARTED } from '../../core/agents/prompts.ts';
import type { CompiledAutomation, CompiledStep } from '../../core/automations/compile.ts';
import { mayHaveApplied } from '../../core/calls/attempts.ts';
import type { LedgerEntry } from '../../core/calls/attempts.ts';
import { Refusal } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { requireAdmin, requireCapability } from '../../core/members/roles.ts';
import { selectDiscardedSteps, wasStopped } from '../../core/runs/retry.ts';
import type { RetryRun } from '../../core/runs/retry.ts';
import type { Run, Setback } from '../../core/runs/schema.ts';
import { DISCARDED_STEP } from '../../core/runs/state.ts';
import type { RunState, StepState } from '../../core/runs/state.ts';
import { isPrivateAutomation } from '../../core/visibility/rule.ts';
import { workflowOfRun } from '../../core/workflows.ts';
import type { Transaction } from '../../store/transaction.ts';
import { compiledVersion } from '../automations/versions.ts';
import { visibleRun } from '../members/access.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { authorizeGoalRunAction } from './control.ts';
import { isDiscarded } from './engine/writes.ts';
import { getRun } from './read.ts';

type StepIds = Set<string | undefined>;

/** A write that a person marked as done has no `applied` attempt, and may have no attempt at all. */
const isDoneWrite = ({ effect, status }: StepState): boolean => effect === 'write' && status === 'succeeded';

export async function retryRun(tenant: Tenant, caller: Caller, id: string, request: RetryRun): Promise<Run> {
  requireCapability(tenant.config, caller, 'run.control');
  await tenant.store.write((tx) =>
    once(tx, caller, async () => {
      const run = await visibleRun(tenant, caller, id, tx);
      if (run.goal_id) authorizeGoalRunAction(run, caller, 'retry');
      const reopened = await reopenRun(tenant, tx, run, request, caller.member);
      // Steps read notes and documents as the requester, and anyone who may save a version could choose those steps.
      if (reopened.version !== run.version && reopened.is_private && caller.member !== run.requested_by)
        requireAdmin(caller, `move a run that uses ${run.requested_by}’s notes or documents to another version`);
      return id;
    }),
  );
  return getRun(tenant, caller, id);
}

/** The caller has authorised the retry. The engine consults the ledger before it sends any reopened write. */
export async function reopenRun(
  tenant: Tenant,
  tx: Transaction,
  run: RunState,
  { version: requestedVersion, from_step }: RetryRun,
  actor: string | null,
): Promise<RunState> {
  const { id, goal_id, status } = run;
  if (status !== 'failed' && status !== 'rejected' && status !== 'expired')
    throw new Refusal('conflict', `${id} cannot be retried: its status is ${status}.`, { current_status: status });

  const latest = (await tx.automations.latest(run.automation))?.version ?? run.version;
  const version = requestedVersion === 'latest' ? latest : run.version;
  const current = await compiledVersion(tenant, run.automation, run.version, tx);
  const target = await compiledVersion(tenant, run.automation, version, tx);
  const states = new Map((await tx.steps.inPlay(id)).map((state) => [state.step_id, state]));
  const writes = (await tx.writeAttempts.listByOwner(id)).filter(
    (attempt) => mayHaveApplied(attempt) && !isDiscarded(run, attempt),
  );
  const doneWrites = [...states.values()].filter(isDoneWrite);
  const writers = new Set([
    ...writes.map(({ origin }) => origin?.step_id),
    ...doneWrites.map(({ step_id }) => step_id),
  ]);
  const rollback = current.on_failure.find((step) => writers.has(step.id));
  const rolledBackIds = rollback ? await listKeptWriteIds(tx, id, current, { states, writes, writers }) : [];
  if (rollback && rolledBackIds[0] && from_step === undefined)
    throw createRollbackRefusal(run, rollback.id, rolledBackIds[0]);

  const round = run.round + 1;
  const discarded = selectDiscardedSteps(states, current, target, from_step, rolledBackIds);
  await discardSteps(tx, id, discarded, writers);
  for (const step of discarded) states.delete(step.id);
  for (const state of states.values()) if (wasStopped(state)) await reopenStep(tx, id, state);

  const movesPrivateContent =
    version !== run.version && [current, target].some(({ definition }) => isPrivateAutomation(definition));
  const removedWrites = [
    ...(run.removed_writes ?? []),
    ...discarded
      .filter((step) => !step.is_on_failure && writers.has(step.id) && !target.steps.some(({ id }) => id === step.id))
      .map((step) => ({ step_id: step.id, tool: step.tool })),
  ];
  const restartedAgents = discarded.filter((step) => step.agent && !step.is_on_failure);
  const reopened: RunState = {
    ...run,
    ...{ status: 'running', open: true, ended_at: null, error: null, on_failure_error: null, round, version },
    input: version === run.version ? run.input : adaptInput(run.input, target),
    removed_writes: removedWrites.length > 0 ? removedWrites : undefined,
    is_private: run.is_private ?? (movesPrivateContent || undefined),
    replaced_by: version === latest ? undefined : latest,
    rollback: rollback ? { step_id: rollback.id, round: run.round } : run.rollback,
    feedback: { ...run.feedback, ...Object.fromEntries(restartedAgents.map((step) => [step.id, RESTARTED])) },
    discarded_steps:
      discarded.length === 0
        ? run.discarded_steps
        : {
            ...run.discarded_steps,
            ...Object.fromEntries(discarded.map((step) => [step.id, { tool: step.tool, round }])),
          },
  };
  await tx.runs.save(reopened);
  if (version !== run.version) await tx.runs.replaceInput(reopened);
  tx.emit('run.retried', { actor, run_id: id, goal_id }, { version, ...(from_step && { from_step }) });
  tx.send({ kind: 'wake', ...workflowOfRun(run) });
  return reopened;
}

/** Checks the inputs that `target` declares, and adds its defaults. Inputs that it has dropped stay on record. */
function adaptInput(input: JsonObject, target: CompiledAutomation): JsonObject {
  const declared = Object.entries(input).filter(([name]) => Object.hasOwn(target.definition.inputs ?? {}, name));
  return { ...input, ...target.readInput(Object.fromEntries(declared)) };
}

/** The steps with a write whose result a plain retry keeps, which is wrong if `on_failure` has reverted that write. */
async function listKeptWriteIds(
  tx: Transaction,
  run_id: string,
  { steps }: CompiledAutomation,
  { states, writes, writers }: { states: Map<string, StepState>; writes: LedgerEntry[]; writers: StepIds },
): Promise<string[]> {
  const doneItems = (await tx.steps.listStates(run_id)).filter((state) => state.item >= 0 && isDoneWrite(state));
  const appliers = new Set([
    ...writes.filter(({ effect }) => effect === 'applied').map(({ origin }) => origin?.step_id),
    ...doneItems.map((state) => ownerOf(state).step_id),
  ]);
  const isKept = ({ id, for_each, agent }: CompiledStep): boolean => {
    const state = states.get(id);
    // An unfinished loop or agent keeps the writes that it has made.
    if (state && wasStopped(state)) return (for_each ?? agent) !== undefined && appliers.has(id);
    return writers.has(id);
  };
  return steps.filter(isKept).map(({ id }) => id);
}

function createRollbackRefusal({ id }: RunState, rollback_step: string, from_step: string): Refusal {
  const advice = `Retry with from_step (--from-step): "${from_step}" if it was, or else the step that stopped the run`;
  return new Refusal(
    'conflict',
    `The on_failure step "${rollback_step}" of ${id} made a write after "${from_step}" had succeeded, so "${from_step}" may have been rolled back. ${advice}.`,
    { rollback_step, from_step },
  );
}

/** Deletes the steps' rows. A copy of each step that made a write stays in the timeline. */
async function discardSteps(tx: Transaction, run_id: string, steps: CompiledStep[], writers: StepIds): Promise<void> {
  const ids = steps.map(({ id }) => id);
  const writerIds = ids.filter((id) => writers.has(id));
  const records = writerIds.length > 0 ? await tx.steps.wholeSteps(run_id, ['args', 'result'], writerIds) : [];
  await tx.steps.remove(run_id, ids);
  await tx.steps.save(
    run_id,
    records.map((record) => ({ ...record, state: { ...record.state, item: DISCARDED_STEP } })),
  );
}

const resetStepState = ({ step_id, item }: StepState): StepState => ({ step_id, item, status: 'pending', attempts: 0 });

/** A loop keeps its list and the items that succeeded. */
async function reopenStep(tx: Transaction, run_id: string, state: StepState): Promise<void> {
  const { step_id, loop, effect, started_at } = state;
  if (!loop) return tx.steps.save(run_id, [{ state: resetStepState(state) }]);
  const items = (await tx.steps.items(run_id, step_id, [])).map((record) => record.state);
  const reopenedItems = items.filter(wasStopped).map(resetStepState);
  const setback = items.find(({ tolerated }) => tolerated)?.status as Setback | undefined;
  const whole: StepState = {
    ...resetStepState(state),
    ...{ status: 'running', effect, started_at },
    loop: { ...loop, ended: loop.ended - reopenedItems.length, setback },
  };
  await tx.steps.save(
    run_id,
    [whole, ...reopenedItems].map((reopened) => ({ state: reopened })),
  );
}
