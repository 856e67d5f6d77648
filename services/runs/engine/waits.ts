import type { CompiledStep } from '../../../core/automations/compile.ts';
import { Refusal } from '../../../core/errors.ts';
import { measure } from '../../../core/json.ts';
import { WHOLE_STEP } from '../../../core/runs/state.ts';
import type { StepState } from '../../../core/runs/state.ts';
import { timestamp } from '../../../core/time.ts';
import { isDue, outcomeOf } from '../../../core/waits/lifecycle.ts';
import type { WaitOutcome } from '../../../core/waits/lifecycle.ts';
import { newWait, waitId } from '../../../core/waits/render.ts';
import type { WaitState } from '../../../core/waits/wait.ts';
import { cancelWaits, openWait, refreshWait } from '../../waits/record.ts';
import { spendAgainstCaps } from './accounts.ts';
import { end, isHalted } from './endings.ts';
import { Overtaken } from './progress.ts';
import type { Progress } from './progress.ts';
import { requireCheck } from './step-outcomes.ts';
import { isReady, isSkipped } from './steps.ts';
import type { Stretch } from './stretch.ts';

/** Read once for each working copy: whatever changes a wait after that wakes the run again. */
const loaded = new WeakMap<Progress, Map<string, WaitState>>();

const dueTime = ({ due_at }: WaitState): number | undefined => (due_at === null ? undefined : Date.parse(due_at));

/** Moves a wait step, or one item of a loop of them. */
export async function moveWait(stretch: Stretch, step: CompiledStep, state: StepState): Promise<void> {
  const { progress } = stretch;
  try {
    if (state.wait_id !== undefined) await leave(progress, step, state, state.wait_id);
    else if (isHalted(progress, step)) end(progress, step, state, { status: 'cancelled' });
    else if (stretch.mayStart(step) && isReady(progress, step)) await begin(progress, step, state);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    end(progress, step, { ...state, attempts: 1 }, { status: 'failed', error: error.message });
  }
}

async function begin(progress: Progress, step: CompiledStep, fresh: StepState): Promise<void> {
  const { id: run_id, goal_id, automation, requested_by, round } = progress.run;
  const { step_id, item } = fresh;
  const now = Date.now();
  const state = { ...fresh, started_at: timestamp(now) };
  const scope = await progress.scope(step.reads, step, item);
  if (isSkipped(step, state, scope)) {
    end(progress, step, state, { status: 'skipped' });
    return;
  }
  const id = waitId(run_id, step_id, item, round);
  const place = { id, run_id, goal_id, automation, step_id, item: item === WHOLE_STEP ? null : item, requested_by };
  const opening = newWait(step.wait ?? {}, place, { config: progress.tenant.config, scope, now });
  const approval_id = opening.approval?.state.id;
  progress.put({ ...state, status: 'waiting', attempts: 1, wait_id: id, approval_id, wake_at: dueTime(opening.wait) });
  progress.alsoCommit(async (tx) => {
    if (opening.approval) opening.approval.state.spend = await spendAgainstCaps(progress, step, tx);
    await openWait(tx, opening);
  });
}

async function load(progress: Progress): Promise<Map<string, WaitState>> {
  const { store, config } = progress.tenant;
  const found = await store.read.waits.findMany(progress.liveUnits().flatMap(({ wait_id }) => wait_id ?? []));
  const isDecided = ({ approval_id }: WaitState): boolean =>
    (progress.approvals.get(approval_id ?? '')?.status ?? 'pending') !== 'pending';
  const stale = found.filter((wait) => wait.status === 'waiting' && (isDue(wait, Date.now()) || isDecided(wait)));
  if (stale.length > 0) {
    await store.write(async (tx) => {
      for (const { id } of stale) found.push(await refreshWait(tx, config, id));
    });
  }
  const waits = new Map(found.map((wait) => [wait.id, wait]));
  loaded.set(progress, waits);
  return waits;
}

async function leave(progress: Progress, step: CompiledStep, state: StepState, id: string): Promise<void> {
  // A wait that this working copy has opened may not be among them.
  const wait = (loaded.get(progress) ?? (await load(progress))).get(id);
  const outcome = wait && outcomeOf(wait, progress.approvals.get(wait.approval_id ?? ''));
  if (outcome) await obey(progress, step, state, outcome);
  else if (isHalted(progress, step)) {
    // An answer that has come meanwhile must stand, or a retry of the run would wait for it again.
    progress.alsoCommit(async (tx) => {
      if ((await cancelWaits(tx, { id }, null)) === 0 && wait) throw new Overtaken();
    });
    end(progress, step, state, { status: 'cancelled' });
  } else if (wait && dueTime(wait) !== state.wake_at) progress.put({ ...state, wake_at: dueTime(wait) });
}

async function obey(progress: Progress, step: CompiledStep, state: StepState, outcome: WaitOutcome): Promise<void> {
  if (outcome.status === 'succeeded') {
    const { result } = outcome;
    await requireCheck(progress, step, state, result);
    end(progress, step, state, { status: 'succeeded', result, bytes: measure('The result', result) });
  } else if (outcome.status !== 'cancelled')
    end(progress, step, state, { status: outcome.status, error: outcome.error });
  else {
    if (!isHalted(progress, step)) progress.changeRun({ status: 'cancelled', ended_at: timestamp(Date.now()) });
    end(progress, step, state, { status: 'cancelled' });
  }
}
