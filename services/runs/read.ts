import type { CompiledAutomation } from '../../core/automations/compile.ts';
import { toWriteAttempt } from '../../core/calls/attempts.ts';
import type { LedgerEntry } from '../../core/calls/attempts.ts';
import { Refusal } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import type { Json } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { toPage } from '../../core/pages.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import { RunSummary } from '../../core/runs/schema.ts';
import type { Run, RunItem, RunQuery, RunStep } from '../../core/runs/schema.ts';
import { DISCARDED_STEP, getResultBytes, WHOLE_STEP } from '../../core/runs/state.ts';
import type { RunState, StepState } from '../../core/runs/state.ts';
import { redactRun, redactRunSummary } from '../../core/visibility/redact.ts';
import type { StepRecord } from '../../store/tables/steps.ts';
import { yieldIfBusy } from '../../store/time-slice.ts';
import type { Queries } from '../../store/transaction.ts';
import { UNMETERED_BYTES } from '../../tools/buffer-budget.ts';
import { reportReleasedBytes } from '../../tools/garbage.ts';
import { compiledVersion } from '../automations/versions.ts';
import { ownOnly, visibleRun } from '../members/access.ts';
import { Visibility } from '../members/visibility.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { getStepWriteId } from './engine/writes.ts';

const summaryOf = (run: RunSummary): RunSummary =>
  Object.fromEntries(RunSummary.keyof().options.map((key) => [key, run[key]])) as RunSummary;

type AttemptsByWrite = Map<string, LedgerEntry[]>;

function progressOf({ state, args, result }: StepRecord, writes?: LedgerEntry[]): Omit<RunItem, 'index'> {
  const { status, attempts, error, approval_id, wait_id, started_at, ended_at, loop } = state;
  const values = { args: loop ? undefined : args, result, write_attempts: writes?.map(toWriteAttempt) };
  return { status, attempts, error, approval_id, wait_id, started_at, ended_at, ...values };
}

/** A step that a retry has reopened no longer says that it is a write. */
async function loadWriteAttempts(from: Queries, run: RunState, records: StepRecord[]): Promise<AttemptsByWrite> {
  const writes = records.filter(({ state }) => state.effect === 'write' || run.round > 0);
  const write_ids = writes.map(({ state }) =>
    getStepWriteId(run.id, { ...state, item: Math.max(state.item, WHOLE_STEP) }),
  );
  return Map.groupBy(await from.writeAttempts.listByWrite(write_ids), ({ write_id }) => write_id);
}

/** `records` may include the copies of discarded steps. */
export function presentRun(
  run: RunState,
  automation: CompiledAutomation,
  records: StepRecord[],
  output: Json,
  attempts: AttemptsByWrite = new Map(),
): Run {
  const indexByStep = (item: number): Map<string, StepRecord> =>
    new Map(records.filter(({ state }) => state.item === item).map((record) => [record.state.step_id, record]));
  const presentStep = (id: string, tool: string, record: StepRecord | undefined): RunStep => {
    const state = { step_id: id, item: WHOLE_STEP, status: 'pending', attempts: 0 } as const;
    const writes = attempts.size > 0 ? attempts.get(getStepWriteId(run.id, state)) : undefined;
    const loop = record?.state.loop;
    return {
      id,
      tool,
      ...progressOf(record ?? { state }, writes),
      items: loop && { total: loop.total, ended: loop.ended },
    };
  };
  const [current, discarded] = [indexByStep(WHOLE_STEP), indexByStep(DISCARDED_STEP)];
  const listed = [...automation.steps, ...(run.error?.status === 'failed' ? automation.on_failure : [])];
  const steps = listed.map(({ id, tool }) => presentStep(id, tool, current.get(id)));
  for (const { id } of listed) discarded.delete(id);
  for (const [id, record] of discarded)
    steps.push({ ...presentStep(id, own(run.discarded_steps, id)?.tool ?? '', record), discarded: true });
  return { ...summaryOf(run), input: run.input, steps, output };
}

export async function getRun(tenant: Tenant, caller: Caller, id: string, first_step_id?: string): Promise<Run> {
  const run = await visibleRun(tenant, caller, id);
  return loadRunView(
    tenant,
    run,
    await new Visibility(tenant.config, tenant.store.read, caller).mayReadRun(run),
    first_step_id,
  );
}

/** Loads results up to `LIMITS.run_view_bytes`, the smallest first, and returns the ids of the steps that it left out. */
async function loadStepContents(
  from: Queries,
  run_id: string,
  first_step_id?: string,
): Promise<{ records: StepRecord[]; omittedIds: string[] }> {
  const states = (await from.steps.wholeSteps(run_id, [])).map(({ state }) => state);
  const large = states.filter((state) => getResultBytes(state) > UNMETERED_BYTES);
  if (large.length === 0) return { records: await from.steps.wholeSteps(run_id, ['args', 'result']), omittedIds: [] };

  const getRank = (state: StepState): number => (state.step_id === first_step_id ? -1 : getResultBytes(state));
  const records: StepRecord[] = [];
  const omittedIds: string[] = [];
  let bytes = 0;
  for (const state of states.toSorted((a, b) => getRank(a) - getRank(b))) {
    // A loop has no result until it ends, nor after it has passed its limit.
    const size = state.loop && state.status !== 'succeeded' && !state.tolerated ? 0 : getResultBytes(state);
    const isIncluded = bytes + size <= LIMITS.run_view_bytes;
    if (isIncluded) bytes += size;
    else omittedIds.push(state.step_id);
    await yieldIfBusy();
    records.push(...(await from.steps.wholeSteps(run_id, isIncluded ? ['args', 'result'] : ['args'], [state.step_id])));
  }
  reportReleasedBytes(bytes);
  await yieldIfBusy();
  return { records, omittedIds };
}

export async function loadRunView(
  tenant: Tenant,
  run: RunState,
  includeContent: boolean,
  first_step_id?: string,
): Promise<Run> {
  const { read } = tenant.store;
  const automation = await compiledVersion(tenant, run.automation, run.version);
  const output = includeContent && run.status === 'succeeded' ? await read.runs.output(run.id) : null;
  const columns: ('args' | 'result')[] = includeContent ? ['args', 'result'] : [];
  const current = includeContent
    ? await loadStepContents(read, run.id, first_step_id)
    : { records: await read.steps.wholeSteps(run.id, []), omittedIds: [] as string[] };
  const records = [
    ...current.records,
    ...(await read.steps.listDiscarded(run.id, columns, Object.keys(run.discarded_steps ?? {}))),
  ];
  const view = presentRun(run, automation, records, output, await loadWriteAttempts(read, run, records));
  for (const step of view.steps) if (current.omittedIds.includes(step.id)) step.result_omitted = true;
  return includeContent ? view : redactRun(view);
}

export const presentRunSummary = async (visibility: Visibility, run: Omit<RunState, 'input'>): Promise<RunSummary> =>
  (await visibility.mayReadRun(run)) ? summaryOf(run) : redactRunSummary(run);

export async function listRuns(tenant: Tenant, caller: Caller, query: RunQuery): Promise<Page<RunSummary>> {
  const { config, store } = tenant;
  const page = await store.read.runs.list(
    { ...query, ...ownOnly(tenant, caller) },
    caller.role === 'admin' ? undefined : caller.member,
  );
  const visibility = new Visibility(config, store.read, caller);
  return { ...page, items: await Array.fromAsync(page.items, (run) => presentRunSummary(visibility, run)) };
}

/** Refuses unless the caller may read the arguments and results of a run's steps. */
export async function requireContents(tenant: Tenant, caller: Caller, id: string): Promise<RunState> {
  const run = await visibleRun(tenant, caller, id);
  if (await new Visibility(tenant.config, tenant.store.read, caller).mayReadRun(run)) return run;
  throw new Refusal(
    'forbidden',
    `${id} uses notes or documents as ${run.requested_by}. Only they or an admin may read its contents.`,
  );
}

export async function listItems(
  tenant: Tenant,
  caller: Caller,
  id: string,
  step_id: string,
  { limit, cursor }: PageQuery,
): Promise<Page<RunItem>> {
  const run = await requireContents(tenant, caller, id);
  const after = Math.min(Number(cursor ?? WHOLE_STEP), 2 ** 31 - 1);
  const records = await tenant.store.read.steps.items(id, step_id, ['args', 'result'], { after, limit: limit + 1 });
  const attempts = await loadWriteAttempts(tenant.store.read, run, records);
  return toPage(
    records.map((record) => ({
      index: record.state.item,
      ...progressOf(record, attempts.get(getStepWriteId(id, record.state))),
    })),
    limit,
    ({ index }) => index,
  );
}
