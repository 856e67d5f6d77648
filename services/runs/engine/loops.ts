import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { CompiledStep } from '../../../core/automations/compile.ts';
import { kindOf } from '../../../core/documents/shape.ts';
import { Refusal } from '../../../core/errors.ts';
import { compileExpression } from '../../../core/expressions/cel.ts';
import { holds, render, soleExpression } from '../../../core/expressions/template.ts';
import { measure } from '../../../core/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { StepState } from '../../../core/runs/state.ts';
import { timestamp } from '../../../core/time.ts';
import { UNMETERED_BYTES } from '../../../tools/buffer-budget.ts';
import { reportReleasedBytes } from '../../../tools/garbage.ts';
import { end, isHalted } from './endings.ts';
import type { Progress } from './progress.ts';
import { isReady } from './steps.ts';
import { DEFAULT_CONCURRENCY } from './stretch.ts';
import type { Stretch } from './stretch.ts';
import { moveUnit } from './units.ts';

type LoopState = StepState & Required<Pick<StepState, 'loop'>>;

/** Moves a `for_each`. Items start in order, and only the unfinished ones are ever in memory. */
export async function moveLoop(stretch: Stretch, step: CompiledStep, state: StepState): Promise<void> {
  const { progress } = stretch;
  if (!state.loop) {
    if (stretch.mayStart(step)) await beginLoop(progress, step, state);
    return;
  }
  const whole = (): LoopState => progress.steps.get(step.id) as LoopState;
  const open = (): number => progress.items.get(step.id)?.size ?? 0;

  const mostOpen = step.agent ? (step.concurrency ?? DEFAULT_CONCURRENCY) : LIMITS.open_items;

  for (const item of [...(progress.items.get(step.id)?.values() ?? [])])
    if (!stretch.isUnderWay(step, item)) await moveUnit(stretch, step, item);
  for (let item = whole().loop.started; item < state.loop.total; item++) {
    if (open() >= mostOpen || isHalted(progress, step) || !isReady(progress, step) || !stretch.mayStart(step)) break;
    const fresh: StepState = { step_id: step.id, item, status: 'pending', attempts: 0 };
    progress.put({ ...whole(), loop: { ...whole().loop, started: item + 1 } });
    progress.put(fresh);
    await moveUnit(stretch, step, fresh);
  }
  if (open() === 0 && (isHalted(progress, step) || whole().loop.started === state.loop.total))
    await endLoop(stretch, step, whole());
}

async function beginLoop(progress: Progress, step: CompiledStep, state: StepState): Promise<void> {
  const scope = await progress.scope(step.reads, step);
  const { for_each = [] } = step;
  try {
    if (step.if !== undefined && !step.filters_items && !holds(step.if, scope)) {
      end(progress, step, state, { status: 'skipped' });
      return;
    }
    const list =
      typeof for_each === 'string'
        ? compileExpression(soleExpression(for_each)).evaluate(scope)
        : render(for_each, scope);
    if (!Array.isArray(list)) throw new Refusal('invalid', `\`for_each\` gave ${kindOf(list)}, not a list.`);
    if (list.length > LIMITS.loop_items) {
      throw new Refusal('too_large', `\`for_each\` gave ${list.length} items, and the limit is ${LIMITS.loop_items}.`);
    }
    measure('The list of items', list);
    const loop = { total: list.length, started: 0, ended: 0, bytes: 0 };
    progress.put({ ...state, status: 'running', started_at: timestamp(Date.now()), loop }, { args: list });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    end(progress, step, state, { status: 'failed', error: error.message });
  }
}

/** Its result lists each item's result in order, with null for an item that did not succeed. */
async function endLoop(stretch: Stretch, step: CompiledStep, state: LoopState): Promise<void> {
  const { progress } = stretch;
  const ended = { ...state, ended_at: timestamp(Date.now()) };
  if (isHalted(progress, step)) {
    const cause = step.is_on_failure ? progress.run.on_failure_error : progress.run.error;
    progress.put(
      cause?.step === step.id
        ? { ...ended, status: cause.status, error: cause.message }
        : { ...ended, status: 'cancelled' },
    );
    return;
  }
  await stretch.commit();
  const items = await progress.tenant.store.read.steps.items(progress.run.id, step.id, ['result']);
  if (state.loop.bytes > UNMETERED_BYTES) {
    // The text of the rows is garbage now, and joining the results needs as much again.
    reportReleasedBytes(state.loop.bytes);
    await yieldToEventLoop();
  }
  const { setback } = state.loop;
  const error = items.find((item) => item.state.tolerated)?.state.error;
  progress.put(
    { ...ended, status: setback ?? 'succeeded', tolerated: setback && true, error },
    { result: items.map(({ result }) => result ?? null) },
  );
}
