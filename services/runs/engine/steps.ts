import { ownerOf } from '../../../core/agents/journal.ts';
import type { ApprovalState } from '../../../core/approvals/schema.ts';
import type { CompiledStep } from '../../../core/automations/compile.ts';
import { Refusal } from '../../../core/errors.ts';
import type { Scope } from '../../../core/expressions/cel.ts';
import { holds } from '../../../core/expressions/template.ts';
import { renderArguments } from '../../../core/expressions/url.ts';
import { hashOf, measure } from '../../../core/json.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { Verdict } from '../../../core/policy/judge.ts';
import { WHOLE_STEP } from '../../../core/runs/state.ts';
import type { StepState } from '../../../core/runs/state.ts';
import { timestamp } from '../../../core/time.ts';
import { yieldIfBusy } from '../../../store/time-slice.ts';
import { admit } from '../../../tools/catalogue.ts';
import { ToolFailure } from '../../../tools/tool.ts';
import { withdrawApproval } from '../../approvals/record.ts';
import { claimAttempt, hasUnknownAttempt, isReleaseInForce, planAttempt } from '../../calls/ledger.ts';
import { toFailure } from '../../calls/tool-call.ts';
import { end, isHalted, refusalOf } from './endings.ts';
import { approvalOf, canRework, openGate, openUncertainWrite, recordDenial } from './gates.ts';
import { Overtaken } from './progress.ts';
import type { Progress } from './progress.ts';
import { applyCallOutcome, handleCallFailure } from './step-outcomes.ts';
import { evaluateAtGate, evaluateAtSend } from './step-policy.ts';
import type { Stretch } from './stretch.ts';
import {
  enqueueLedgerChange,
  getAppliedResult,
  getLogicalWrite,
  isBeingSent,
  loadAttempts,
  renewKeyIfDiscarded,
} from './writes.ts';

/** Rework can undo a step that this one reads, so that is asked again each time. */
export function isReady(progress: Progress, step: CompiledStep): boolean {
  const haveEnded = (ids: string[]): boolean => ids.every((id) => progress.hasEnded(id));
  if (!haveEnded(step.needs)) return false;
  if (step.is_on_failure) return true;
  // After round 0, `needs` may have ended before their own ancestors: a new version can insert a step above kept ones.
  const { run, automation } = progress;
  return haveEnded(step.reads) && (run.round === 0 || haveEnded(automation.graph.listAncestors(step.id)));
}

export const isSkipped = (step: CompiledStep, { item }: StepState, scope: Scope): boolean =>
  step.if !== undefined && (item === WHOLE_STEP || step.filters_items) && !holds(step.if, scope);

/** Moves one call of a tool: a step, an item of a loop, or a call that an agent has proposed. */
export async function moveStep(stretch: Stretch, step: CompiledStep, state: StepState): Promise<void> {
  const { progress } = stretch;
  const halted = isHalted(progress, step);
  try {
    if (state.status === 'waiting') await leaveGate(stretch, step, state);
    else if (state.status === 'running') {
      const outcome = await stretch.take(state);
      if (outcome) await applyCallOutcome(progress, step, state, outcome);
      else if (halted && state.effect === 'read') {
        stretch.drop(state);
        end(progress, step, state, { status: 'cancelled' });
      }
    } else if (halted) {
      if (hasUnknownAttempt(await loadAttempts(progress, state), state.approval_id))
        await openUncertainWrite(progress, step, state, state.error ?? '');
      else end(progress, step, state, { status: 'cancelled' });
    } else if ((state.retry_at ?? 0) <= Date.now() && stretch.mayStart(step)) {
      if (state.approval_id) await release(stretch, step, state);
      else if (isReady(progress, step)) await begin(stretch, step, state);
    }
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof ToolFailure)) throw error;
    const attempts = state.attempts + Number(state.status !== 'running');
    await handleCallFailure(progress, step, { ...state, attempts }, toFailure(error));
  }
}

async function begin(stretch: Stretch, step: CompiledStep, fresh: StepState): Promise<void> {
  const { progress } = stretch;
  const state = { ...fresh, started_at: fresh.started_at ?? timestamp(Date.now()) };
  const scope = await progress.scope(step.reads, step, ownerOf(state).item);
  if (isSkipped(step, state, scope)) {
    end(progress, step, state, { status: 'skipped' });
    return;
  }
  // A model's text is never an expression.
  const args = state.entry ? (step.args as JsonObject) : renderArguments(step.args ?? {}, scope);
  const tool = await progress.tenant.tools.find(step.tool);
  // The step's expressions, the policy's conditions and the tool's schema may each take a whole time slice.
  await yieldIfBusy();
  const verdict = await evaluateAtGate(progress, step, state, { tool, args }, scope);
  refuseIfDenied(progress, step, state, args, verdict);
  await yieldIfBusy();
  await admit(tool, args);
  if (verdict.gate === 'pass') stretch.prepare(step, { ...state, effect: 'read' }, tool, args);
  else await openGate(progress, step, state, args, verdict, scope);
}

function refuseIfDenied(
  progress: Progress,
  step: CompiledStep,
  state: StepState,
  args: JsonObject,
  verdict: Verdict,
): void {
  if (verdict.gate !== 'deny') return;
  recordDenial(progress, step, state, args, verdict);
  throw new Refusal('forbidden', `${step.tool} is denied by policy: ${verdict.reason}.`);
}

/** Claims the approval, in the commit that comes before the call. What runs is what was stored, never rendered again. */
async function release(stretch: Stretch, step: CompiledStep, approved: StepState): Promise<void> {
  const { progress } = stretch;
  const { approval, args } = await approvalOf(progress, approved);
  if (approval.status !== 'approved' || approval.tool !== step.tool || hashOf(args) !== approval.args_hash) {
    throw new Refusal('conflict', `The stored call is not the one that ${approval.id} approved.`);
  }
  const tool = await progress.tenant.tools.find(step.tool);
  await yieldIfBusy();
  const verdict = evaluateAtSend(progress, step, { tool, args });
  refuseIfDenied(progress, step, approved, args, verdict);
  const effect = approved.effect === 'write' ? 'write' : verdict.effect;
  const state = { ...approved, effect, idempotent: verdict.idempotent };

  const earlier = await loadAttempts(progress, state, approval);
  if (isBeingSent(progress, earlier)) return;
  if (!(await isReleaseInForce(progress.tenant, approval, args, verdict))) {
    const scope = await progress.scope(step.reads, step, ownerOf(state).item);
    const current = await evaluateAtGate(progress, step, state, { tool, args }, scope);
    return openGate(progress, step, state, args, current, scope);
  }
  const write = getLogicalWrite(progress.run, state, approval);
  const planned = planAttempt(write, earlier, approval, verdict.idempotency);
  if (!planned) return openUncertainWrite(progress, step, state);
  const attempt = verdict.idempotency === 'any_arguments' ? renewKeyIfDiscarded(progress.run, planned) : planned;

  const call = stretch.prepare(step, state, tool, args, attempt.idempotency_key);
  progress.approvals.set(approval.id, { ...approval, args, claimed_at: approval.claimed_at ?? attempt.started_at });
  enqueueLedgerChange(progress, write.write_id, async (tx) => {
    if (!(await claimAttempt(tx, call, approval, attempt))) throw new Overtaken();
  });
}

async function leaveGate(stretch: Stretch, step: CompiledStep, state: StepState): Promise<void> {
  const { progress } = stretch;
  const approval = progress.approvals.get(state.approval_id ?? '');
  if (!approval) throw new Error(`${state.approval_id ?? ''} is missing from the store.`);

  if (approval.source === 'uncertain_write') await applyUncertainWriteDecision(stretch, step, state, approval);
  else if (approval.superseded_by) {
    const edited = { ...state, edited: true, approval_id: approval.superseded_by };
    progress.put(edited, { args: (await approvalOf(progress, edited)).args });
  } else if (approval.status === 'rejected' || approval.status === 'expired') {
    end(progress, step, state, { status: approval.status, error: refusalOf(approval) });
  } else if (approval.status === 'reworked' && state.entry) {
    end(progress, { ...step, on_reject: 'continue' }, state, { status: 'rejected', error: refusalOf(approval) });
  } else if (isHalted(progress, step) || approval.status === 'cancelled') {
    progress.alsoCommit((tx) => withdrawApproval(tx, approval.id, null, 'the run has stopped'));
    end(progress, step, state, { status: 'cancelled' });
  } else if (approval.status === 'approved') {
    if (stretch.mayStart(step)) await release(stretch, step, state);
  } else if (
    approval.status === 'reworked' &&
    step.rework_path.every((id) => id === step.id || progress.hasEnded(id))
  ) {
    const path = canRework(progress, step) ? step.rework_path : [step.id];
    const feedback = Object.fromEntries(path.map((id) => [id, approval.winning_decision?.reason ?? '']));
    progress.changeRun({ round: progress.run.round + 1, feedback: { ...progress.run.feedback, ...feedback } });
    await progress.forget(path);
  }
}

/** A question about the last attempt outlives its run, because a person must still say what happened. */
async function applyUncertainWriteDecision(
  stretch: Stretch,
  step: CompiledStep,
  state: StepState,
  approval: ApprovalState,
): Promise<void> {
  const { progress } = stretch;
  const { choice, value, actor } = approval.winning_decision ?? {};
  const answered = { ...state, in_doubt: false };
  if (choice === 'mark_done') {
    const result = value === undefined ? await getAppliedResult(progress, state, approval) : value;
    end(progress, step, answered, { status: 'succeeded', result, bytes: measure('The value', result) });
  } else if (!state.in_doubt && isHalted(progress, step)) {
    progress.alsoCommit((tx) => withdrawApproval(tx, approval.id, null, 'the run has stopped'));
    end(progress, step, state, { status: 'cancelled' });
  } else if (approval.status === 'cancelled' || (choice === 'run_again' && progress.run.status === 'cancelled')) {
    end(progress, step, state, { status: 'cancelled' });
  } else if (choice === 'run_again') {
    if (stretch.mayStart(step)) await release(stretch, step, answered);
  } else if (approval.status !== 'pending') {
    const cause = actor ? `${actor} failed the step` : 'nobody answered in time';
    const error = `The write may have happened, and ${cause}. ${state.error ?? ''}`.trimEnd();
    end(progress, step, state, { status: 'failed', error });
  }
}
