import { ownerOf } from '../../../core/agents/journal.ts';
import { dueAt } from '../../../core/approvals/lifecycle.ts';
import type { RunState, StepState } from '../../../core/runs/state.ts';
import { timestamp } from '../../../core/time.ts';
import { createApprovalBlocker, MAX_BLOCKERS } from '../../../core/workflow-reports.ts';
import type { Blocker, RunReport, StepReport } from '../../../core/workflow-reports.ts';
import type { Progress } from './progress.ts';
import type { Stretch } from './stretch.ts';

/** The most characters of JSON in a report's `steps`. */
const MAX_STEPS_LENGTH = 4096;

/** The report of an activity that ran no step. A run that retention has removed reads as cancelled. */
export function createIdleReport(run: RunState | undefined): RunReport {
  const { status = 'cancelled', open = false, queued, error } = run ?? {};
  const waiting_for: Blocker[] = [];
  if (open && status === 'paused') waiting_for.push({ kind: 'resume' });
  if (open && queued) waiting_for.push({ kind: 'concurrency' });
  const failed_step_id = (status === 'failed' && error?.step) || undefined;
  return { status, failed_step_id, steps: [], waiting_for, done: !open, call_count: 0, wake_in_ms: null };
}

/** `checkedAt` is when the steps were last examined for work that is due. */
export function createRunReport({ progress, cutShort }: Stretch, checkedAt: number): RunReport {
  const report = { ...createIdleReport(progress.run), ...summarizeSteps(progress) };
  if (report.done) return report;
  const units = progress.liveUnits();
  const getDueTime = ({ retry_at = 0, wake_at = Infinity, approval_id = '' }: StepState): number => {
    const approval = progress.approvals.get(approval_id);
    if (approval?.status === 'pending') return Math.min(dueAt(approval), wake_at);
    // A retry that was due and did not start waits for a free slot or a resume, not for time.
    return retry_at > checkedAt ? retry_at : wake_at;
  };
  const dueTime = cutShort ? 0 : units.reduce((earliest, state) => Math.min(earliest, getDueTime(state)), Infinity);
  const blockers = units.flatMap((state) => findBlocker(progress, state) ?? []);
  const merged = mergeEntries(blockers, ({ kind, id, step_id, tool }) => [kind, id, step_id, tool].join());
  return {
    ...report,
    waiting_for: [...report.waiting_for, ...merged].slice(0, MAX_BLOCKERS),
    call_count: units.filter(({ call }) => call).length,
    wake_in_ms: dueTime === Infinity ? null : Math.max(0, dueTime - Date.now()),
  };
}

/** A journal entry's `tool` is one that the author offered. */
function identifyStep({ automation }: Progress, state: StepState): { step_id: string; tool?: string } {
  const { step_id } = ownerOf(state);
  if (state.entry) return { step_id, tool: state.entry.kind === 'call' ? state.entry.tool || undefined : 'model' };
  const isStep = ({ id }: { id: string }): boolean => id === step_id;
  return { step_id, tool: (automation.steps.find(isStep) ?? automation.on_failure.find(isStep))?.tool };
}

function findBlocker(progress: Progress, state: StepState): Blocker | undefined {
  const { call, retry_at, wait_id, wake_at, approval_id = '' } = state;
  const step = identifyStep(progress, state);
  const approval = progress.approvals.get(approval_id);
  if (call) return { kind: 'call', ...step };
  if (approval?.status === 'pending') return { ...createApprovalBlocker(approval), ...step };
  if (retry_at !== undefined) return { kind: 'retry', ...step, until: timestamp(retry_at) };
  if (wait_id === undefined) return undefined;
  return { kind: 'wait', id: wait_id, ...step, until: wake_at === undefined ? undefined : timestamp(wake_at) };
}

/** Replaces entries that have the same key by the first of them, with their `count`. */
function mergeEntries<Entry extends object>(entries: Entry[], getKey: (entry: Entry) => string): Entry[] {
  return [...Map.groupBy(entries, getKey).values()].flatMap((group) =>
    group.length === 1
      ? group
      : group.slice(0, 1).map((first) => ({ ...first, approval: undefined, count: group.length })),
  );
}

function summarizeSteps(progress: Progress): Pick<RunReport, 'steps' | 'omitted_step_count'> {
  const entries = [...progress.updatedStates.values()]
    // A loop is reported by its items, if it has any.
    .filter(({ entry, loop }) => entry?.kind !== 'prompt' && !loop?.total)
    .map((state): StepReport => {
      const stored = progress.approvals.get(state.approval_id ?? '');
      const actor = stored?.winning_decision?.actor ?? undefined;
      const approval = stored && { id: stored.id, status: stored.status, actor };
      return { ...identifyStep(progress, state), status: state.status, approval };
    });
  const steps = mergeEntries(entries, ({ step_id, tool, status }) => [step_id, tool, status].join());

  // Steps that succeeded without an approval are the first to be omitted.
  const isRoutine = ({ status, approval }: StepReport): number => Number(status === 'succeeded' && !approval);
  let length = 1;
  const included = new Set(
    steps
      .toSorted((a, b) => isRoutine(a) - isRoutine(b))
      .filter((step) => (length += JSON.stringify(step).length + 1) <= MAX_STEPS_LENGTH),
  );
  return {
    steps: steps.filter((step) => included.has(step)),
    omitted_step_count: steps.length - included.size || undefined,
  };
}
