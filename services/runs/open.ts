import type { CompiledAutomation } from '../../core/automations/compile.ts';
import { newId } from '../../core/names.ts';
import type { RunState } from '../../core/runs/state.ts';
import type { Transaction } from '../../store/transaction.ts';

export type RunRequest = Pick<RunState, 'version' | 'input' | 'requested_by'> &
  Partial<Pick<RunState, 'id' | 'trigger' | 'queued' | 'goal'>>;

/** Checks the input and stores a new run. Whoever calls this has authorised it. */
export async function openRun(tx: Transaction, compiled: CompiledAutomation, request: RunRequest): Promise<RunState> {
  const { name: automation } = compiled.definition;
  const run: RunState = {
    id: newId('run', tx.now),
    automation,
    trigger: null,
    goal_id: request.goal?.id ?? null,
    queued: false,
    status: request.queued ? 'waiting' : 'running',
    started_at: tx.at,
    ended_at: null,
    error: null,
    spend: { tokens: 0, cost: 0 },
    revision: 0,
    round: 0,
    feedback: {},
    on_failure_error: null,
    open: true,
    ...request,
    input: compiled.readInput(request.input),
  };
  const { id, version, requested_by, trigger, goal_id } = run;
  const isByHand = !trigger && !goal_id;
  const about = { actor: isByHand ? requested_by : null, run_id: id, goal_id };
  await tx.runs.add(
    run,
    tx.emit('run.started', about, {
      automation,
      version,
      ...(trigger && { trigger }),
      ...(!isByHand && { run_as: requested_by }),
    }),
  );
  // A goal's runs are started by its workflow, as children.
  if (!goal_id) tx.send({ kind: 'start', workflow: 'run', id });
  return run;
}
