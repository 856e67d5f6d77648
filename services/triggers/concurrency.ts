import type { CompiledAutomation } from '../../core/automations/compile.ts';
import type { Automation } from '../../core/automations/schema.ts';
import { Refusal } from '../../core/errors.ts';
import { asText, render } from '../../core/expressions/template.ts';
import { hashOf } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import { isUnderWay } from '../../core/runs/state.ts';
import type { RunState } from '../../core/runs/state.ts';
import { workflowOfRun } from '../../core/workflows.ts';
import type { Transaction } from '../../store/transaction.ts';
import { actOnRun } from '../runs/control.ts';
import { openRun } from '../runs/open.ts';
import type { RunRequest } from '../runs/open.ts';

// A run has its turn until its workflow has no work left, so the next never overlaps a write that is still under way.

const LONGEST_QUEUE = 100;

/** Another run has this key. */
export class Occupied extends Refusal {
  constructor(
    type: 'conflict' | 'too_many',
    readonly run_id: string,
    message: string,
  ) {
    super(type, message, { run_id });
  }
}

const keyOf = ({ name, concurrency }: Automation, input: JsonObject): string =>
  hashOf([name, asText(render(concurrency?.key ?? '', { input }))]);

/** The runs that one more with this key would wait behind. Refuses if it may not. */
async function runsAhead(tx: Transaction, key: string, on_conflict = 'skip'): Promise<string[]> {
  const line = await tx.triggers.turns.line(key);
  if (line.length > LONGEST_QUEUE && on_conflict === 'queue')
    throw new Occupied('too_many', line[0] ?? '', `${LONGEST_QUEUE} runs are queued for this key, which is the limit.`);
  const [rival] = on_conflict === 'skip' ? await underWay(tx, line) : [];
  if (rival) throw new Occupied('conflict', rival.id, `${rival.id} has the same concurrency key, and has not ended.`);
  return line;
}

async function underWay(tx: Transaction, ids: string[]): Promise<RunState[]> {
  const runs: RunState[] = [];
  for (const id of ids) {
    const run = await tx.runs.find(id);
    if (run && isUnderWay(run.status)) runs.push(run);
  }
  return runs;
}

/** Opens a run as its automation's `concurrency` allows. A refusal comes before anything has been changed. */
export async function admitRun(tx: Transaction, compiled: CompiledAutomation, request: RunRequest): Promise<RunState> {
  const { definition } = compiled;
  if (!definition.concurrency) return openRun(tx, compiled, request);
  const { on_conflict } = definition.concurrency;
  const key = keyOf(definition, compiled.readInput(request.input));
  const ahead = await runsAhead(tx, key, on_conflict);
  const run = await openRun(tx, compiled, { ...request, queued: ahead.length > 0 });
  await tx.triggers.turns.add({ run_id: run.id, key, position: tx.emitted.at(-1)?.seq ?? 0 });
  if (run.queued) tx.emit('run.queued', { run_id: run.id }, { behind: ahead.at(-1) ?? null });

  for (const old of on_conflict === 'replace' ? await underWay(tx, ahead) : []) {
    tx.emit('run.replaced', { run_id: old.id }, { by: run.id });
    await actOnRun(tx, old, 'cancel', run.trigger === null ? run.requested_by : null);
  }
  return run;
}

/** A retried run needs its key again. It never replaces a newer run. */
export async function rejoin(tx: Transaction, run_id: string, position: number): Promise<void> {
  const run = await tx.runs.find(run_id);
  const { definition } = (run?.goal_id === null && (await tx.automations.find(run.automation, run.version))) || {};
  if (!run || !definition?.concurrency) return;
  const key = keyOf(definition, run.input);
  const ahead = await runsAhead(tx, key, definition.concurrency.on_conflict === 'queue' ? 'queue' : 'skip');
  await tx.triggers.turns.add({ run_id, key, position });
  if (ahead.length === 0) return;
  await tx.runs.save({ ...run, queued: true, status: 'waiting' });
  tx.emit('run.queued', { run_id }, { behind: ahead.at(-1) ?? null });
}

/** Lets the next run with this one's key begin. */
export async function passTurn(tx: Transaction, run_id: string): Promise<void> {
  const key = await tx.triggers.turns.remove(run_id);
  const line = key === undefined ? [] : await tx.triggers.turns.line(key);
  // If the first has been cancelled, it is about to close, and passes the turn on itself.
  const [next] = await underWay(tx, line.slice(0, 1));
  if (!next?.queued) return;
  await tx.runs.save({ ...next, queued: false, status: next.status === 'paused' ? 'paused' : 'running' });
  tx.emit('run.dequeued', { run_id: next.id });
  tx.send({ kind: 'wake', ...workflowOfRun(next) });
}
