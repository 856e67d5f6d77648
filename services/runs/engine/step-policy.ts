import { ownerOf } from '../../../core/agents/journal.ts';
import { renderPeople } from '../../../core/approvals/written.ts';
import { callOf } from '../../../core/automations/compile.ts';
import type { CompiledStep } from '../../../core/automations/compile.ts';
import type { Idempotency } from '../../../core/calls/attempts.ts';
import type { Scope } from '../../../core/expressions/cel.ts';
import type { JsonObject } from '../../../core/json.ts';
import { judge } from '../../../core/policy/judge.ts';
import type { Verdict } from '../../../core/policy/judge.ts';
import { strictest } from '../../../core/policy/terms.ts';
import type { StepState } from '../../../core/runs/state.ts';
import type { Tool } from '../../../tools/tool.ts';
import { compiledVersion } from '../../automations/versions.ts';
import { getIdempotency } from '../../calls/ledger.ts';
import { describeRestore, findPrecedingRestore } from '../../calls/restore-point.ts';
import type { Progress } from './progress.ts';

/** Why no rule or grant may release a write. */
interface Restriction {
  reason: string;
  /** The write may have been made already, although the ledger has no attempt. */
  may_have_applied?: true;
}

export interface StepVerdict extends Verdict {
  idempotency: Idempotency;
  restriction?: Restriction;
}

interface RenderedCall {
  tool: Tool;
  args: JsonObject;
}

interface ApproverNames {
  approvers?: string[];
  escalate_to?: string[];
}

/** Evaluates the step's lists of names. An unknown name fails the step. */
export function resolveApprovers({ tenant }: Progress, { approval }: CompiledStep, scope: Scope): ApproverNames {
  const renderNames = (key: keyof ApproverNames): string[] | undefined =>
    renderPeople(tenant.config, approval?.[key], scope, ['approval', key]);
  return { approvers: renderNames('approvers'), escalate_to: renderNames('escalate_to') };
}

/** Applies the current policy. An approved call needs no `names`: only a step without any can be released by a rule. */
export function evaluateAtSend(
  { run, tenant }: Progress,
  step: CompiledStep,
  { tool, args }: RenderedCall,
  names: ApproverNames = {},
): StepVerdict {
  const verdict = judge(tenant.config, { ...callOf(run.automation, step, tool, names), args, cost: run.spend.cost });
  return { ...verdict, idempotency: getIdempotency(tool, verdict) };
}

/** Applies the current policy, and whatever the run's history adds to it. */
export async function evaluateAtGate(
  progress: Progress,
  step: CompiledStep,
  state: StepState,
  call: RenderedCall,
  scope: Scope,
): Promise<StepVerdict> {
  let verdict = evaluateAtSend(progress, step, call, resolveApprovers(progress, step, scope));
  const replacement = progress.run.replaced_by && (await findReplacement(progress, step, progress.run.replaced_by));
  if (replacement && verdict.gate !== 'deny') {
    const replacementScope = await progress.scope(replacement.reads, step, ownerOf(state).item);
    const latest = evaluateAtSend(
      progress,
      replacement,
      call,
      resolveApprovers(progress, replacement, replacementScope),
    );
    const stricter = latest.gate === 'ask' ? latest : verdict;
    verdict = { ...stricter, terms: strictest([verdict.terms, latest.terms]) };
  }
  return verdict.effect === 'write'
    ? { ...verdict, restriction: await findRestriction(progress, step, state) }
    : verdict;
}

async function findReplacement(
  { tenant, run }: Progress,
  { id }: CompiledStep,
  version: number,
): Promise<CompiledStep | undefined> {
  const { steps, on_failure } = await compiledVersion(tenant, run.automation, version);
  return [...steps, ...on_failure].find((step) => step.id === id);
}

async function findRestriction(
  { tenant, run }: Progress,
  { tool }: CompiledStep,
  state: StepState,
): Promise<Restriction | undefined> {
  const restore = await findPrecedingRestore(tenant.store.read, run);
  if (restore) return { reason: describeRestore(restore), may_have_applied: true };
  // A step that was renamed and also edited cannot be told from a new one.
  const removed = run.removed_writes?.find((write) => write.tool === tool);
  if (removed) {
    const reason = `the step "${removed.step_id}" of an earlier version called ${tool}, so this may have been done already`;
    return { reason, may_have_applied: true };
  }
  if (run.replaced_by)
    return { reason: `the run was retried on version ${run.version}, which version ${run.replaced_by} has replaced` };
  return state.follows_doubt ? { reason: 'an earlier call to this tool may have taken effect' } : undefined;
}
