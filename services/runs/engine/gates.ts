import { ownerOf } from '../../../core/agents/journal.ts';
import { approvalId, newApproval, settled } from '../../../core/approvals/lifecycle.ts';
import type { ApprovalState } from '../../../core/approvals/schema.ts';
import { renderWording } from '../../../core/approvals/written.ts';
import type { CompiledStep } from '../../../core/automations/compile.ts';
import { needsResendDecision } from '../../../core/calls/attempts.ts';
import {
  attachAttempts,
  createUncertainWriteApproval,
  describeUnknownOutcome,
} from '../../../core/calls/uncertain-write.ts';
import type { Scope } from '../../../core/expressions/cel.ts';
import { hashOf } from '../../../core/json.ts';
import type { JsonObject } from '../../../core/json.ts';
import { POLICY } from '../../../core/members/roles.ts';
import type { Verdict } from '../../../core/policy/judge.ts';
import { requireReachableQuorum } from '../../../core/policy/validate.ts';
import { describeRollback } from '../../../core/runs/retry.ts';
import { WHOLE_STEP } from '../../../core/runs/state.ts';
import type { StepState } from '../../../core/runs/state.ts';
import { timestamp } from '../../../core/time.ts';
import { openApproval, wakeKeeper } from '../../approvals/record.ts';
import { underGrant } from '../../grants/apply.ts';
import { spendAgainstCaps } from './accounts.ts';
import type { Progress } from './progress.ts';
import type { StepVerdict } from './step-policy.ts';
import { listRelatedAttempts, loadAttempts } from './writes.ts';

export function subjectOf(
  { run }: Progress,
  step: CompiledStep,
  state: StepState,
): Pick<ApprovalState, 'source' | 'run_id' | 'goal_id' | 'automation' | 'requested_by' | 'step_id' | 'item' | 'tool'> {
  const { id: run_id, goal_id, automation, requested_by } = run;
  const { item } = ownerOf(state);
  return {
    source: state.entry ? 'agent_call' : 'step',
    run_id,
    goal_id,
    automation,
    requested_by,
    step_id: step.id,
    item: item === WHOLE_STEP ? null : item,
    tool: step.tool,
  };
}

/** Rework never reaches back across a write. */
export const canRework = (progress: Progress, { id, rework_path }: CompiledStep): boolean =>
  rework_path.length > 0 && rework_path.every((other) => other === id || progress.steps.get(other)?.effect !== 'write');

export function waitFor(
  progress: Progress,
  step: CompiledStep,
  state: StepState,
  approval: ApprovalState,
  args: JsonObject,
  mayUseGrant = false,
): void {
  progress.approvals.set(approval.id, { ...approval, args });
  progress.put(
    { ...state, status: 'waiting', approval_id: approval.id, call: undefined, retry_at: undefined },
    { args },
  );
  progress.alsoCommit(async (tx) => {
    const { run } = progress;
    const attempts = approval.source === 'uncertain_write' && (await listRelatedAttempts(tx, run, state, approval));
    const shown = attempts ? attachAttempts(approval, attempts, describeRollback(run, step, attempts)) : approval;
    const asked = { ...shown, spend: await spendAgainstCaps(progress, step, tx) };
    const opened = mayUseGrant ? await underGrant(tx, progress.tenant.config, asked, args) : asked;
    await openApproval(tx, { state: opened, args });
    if (opened !== asked) wakeKeeper(tx, opened);
  });
}

/** Stops a step at its gate. A rule's release is an approval too, so every write is claimed in the same way. */
export async function openGate(
  progress: Progress,
  step: CompiledStep,
  fresh: StepState,
  args: JsonObject,
  verdict: StepVerdict,
  scope: Scope,
): Promise<void> {
  const { run, tenant } = progress;
  const { terms, reason, rule, effect, idempotency, restriction } = verdict;
  requireReachableQuorum(tenant.config, terms, run.requested_by);

  const state = { ...fresh, effect };
  const now = Date.now();
  // A step that already has an approval is here because the rule that gave it is no longer in force.
  const id = state.approval_id
    ? approvalId(state.approval_id, 'renewed')
    : approvalId(run.id, state.step_id, state.item, run.round);
  const approval = newApproval(
    {
      ...subjectOf(progress, step, state),
      ...renderWording(step.approval ?? {}, scope, `${run.automation}: ${step.id}`),
      id,
      reason: restriction ? `${restriction.reason}; ${reason}` : reason,
      terms,
      decisions: (state.entry ?? canRework(progress, step)) ? ['approve', 'reject', 'rework'] : ['approve', 'reject'],
    },
    args,
    now,
  );
  const suspendOn = (opened: ApprovalState): void => waitFor(progress, step, state, opened, args, !restriction);

  const restoreWarning = restriction?.may_have_applied && `${restriction.reason}.`;
  const isUncertain =
    needsResendDecision(await loadAttempts(progress, state, approval), approval, idempotency) ||
    (verdict.gate === 'release' && restoreWarning !== undefined);

  if (isUncertain)
    suspendOn(createUncertainWriteApproval(approval, { id, reason: restoreWarning, may_run_again: true }, now));
  else if (verdict.gate !== 'release') suspendOn(approval);
  else if (restriction) suspendOn({ ...approval, reason: restriction.reason });
  else
    suspendOn(
      settled(approval, { decision: 'policy_approve', actor: POLICY, reason, rule, decided_at: timestamp(now) }),
    );
}

/** The approval that a step waits on or was released by, with the arguments that were stored for it. */
export async function approvalOf(
  progress: Progress,
  { approval_id = '' }: StepState,
): Promise<{ approval: ApprovalState; args: JsonObject }> {
  const { args: known, ...approval } = progress.approvals.get(approval_id) ?? {};
  const args = known ?? (await progress.tenant.store.read.approvals.find(approval_id))?.args;
  if (!args || !('id' in approval)) throw new Error(`${approval_id} is missing from the store.`);
  return { approval: approval, args };
}

/** Asks a person what to do about the attempts of a step that has an approval. `error` is set if its last one failed. */
export async function openUncertainWrite(
  progress: Progress,
  step: CompiledStep,
  state: StepState,
  error?: string,
): Promise<void> {
  const { approval: released, args } = await approvalOf(progress, state);
  const options = {
    may_run_again: progress.run.status !== 'cancelled',
    reason: error === undefined ? undefined : describeUnknownOutcome(released.tool),
  };
  const approval = createUncertainWriteApproval(released, options, Date.now());
  waitFor(progress, step, { ...state, in_doubt: error !== undefined, error }, approval, args);
}

export function recordDenial(
  progress: Progress,
  step: CompiledStep,
  state: StepState,
  args: JsonObject,
  { terms, rule }: Verdict,
): void {
  const subject = subjectOf(progress, step, state);
  progress.alsoCommit((tx) => {
    const { risk, quorum } = terms;
    tx.record({
      ...subject,
      goal_id: subject.goal_id ?? undefined,
      decision: 'deny',
      status: 'denied',
      actor: POLICY,
      args_hash: hashOf(args),
      risk,
      quorum,
      votes: [],
      rule,
    });
  });
}
