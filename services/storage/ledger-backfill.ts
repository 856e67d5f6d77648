import type { ApprovalState } from '../../core/approvals/schema.ts';
import { createAttempt } from '../../core/calls/attempts.ts';
import type { LedgerEntry, LogicalWrite } from '../../core/calls/attempts.ts';
import type { AttemptEffect } from '../../core/calls/schema.ts';
import { getGatewayWrite } from '../../core/gate/calls.ts';
import { WHOLE_STEP } from '../../core/runs/state.ts';
import type { StepState } from '../../core/runs/state.ts';
import type { Store } from '../../store/store.ts';
import type { Transaction } from '../../store/transaction.ts';
import { latestEdit } from '../gate/record.ts';
import { getLogicalWrite } from '../runs/engine/writes.ts';

// Format 21 had no ledger. Its evidence of a send is a claimed approval, so each becomes one attempt, whose effect is
// `unknown` unless the step's state proves otherwise. SQL cannot do this, because both are in sealed columns.

const BATCH_SIZE = 100;
const NO_RECORD = 'This attempt predates the ledger, and its outcome was not recorded.';

type Format21StepState = StepState & { idempotency_key?: string };

/** Runs once for each tenant, before it is served. Safe to interrupt, and to run in several processes at once. */
export async function backfillLedger(store: Store): Promise<void> {
  let cursor: string | undefined = '';
  while (cursor !== undefined) {
    const after: string = cursor;
    cursor = await store.write(async (tx) => {
      if (await tx.retention.marks.get('ledger_backfilled')) return undefined;
      const run_ids = await tx.runs.listResumableIds(after, BATCH_SIZE);
      for (const run_id of run_ids) await backfillRun(tx, run_id);
      if (run_ids.length === BATCH_SIZE) return run_ids.at(-1);
      for (const id of await tx.retention.finished.openCalls()) await backfillGatewayCall(tx, id);
      await tx.retention.marks.set('ledger_backfilled', tx.at);
      return undefined;
    });
  }
}

async function backfillRun(tx: Transaction, run_id: string): Promise<void> {
  const approvals = await tx.approvals.listClaimed(run_id);
  const run = approvals.length > 0 && (await tx.runs.find(run_id));
  if (!run || (await tx.writeAttempts.listByOwner(run_id)).length > 0) return;

  const states = new Map<string | undefined, Format21StepState>();
  for (const state of await tx.steps.listStates(run_id)) if (!state.loop) states.set(state.approval_id, state);
  const agentStepIds = new Set(approvals.filter(({ source }) => source === 'agent_call').map(({ step_id }) => step_id));
  const attemptsByWrite = new Map<string, LedgerEntry[]>();

  for (const approval of approvals) {
    const state = states.get(approval.id);
    if (state?.effect === 'read') continue;
    if (state) await distrustStoredRefusal(tx, run_id, state);
    const key = { step_id: approval.step_id ?? '', item: approval.item ?? WHOLE_STEP };
    const write = getLogicalWrite(run, { ...key, entry: agentStepIds.has(approval.step_id) }, approval);
    const earlier = attemptsByWrite.getOrInsert(write.write_id, []);
    const idempotency_key = state?.idempotency_key ?? (approval.source === 'uncertain_write' ? undefined : approval.id);
    const facts = { call_id: state?.call?.id, effect: inferEffect(state), idempotency_key };
    earlier.push(await addAttempt(tx, write, earlier, approval, facts));
  }
}

/** Format 21 stored a 302 and an MCP `isError` as refusals, so a stored refusal is no proof. */
async function distrustStoredRefusal(
  tx: Transaction,
  run_id: string,
  { step_id, item, call }: StepState,
): Promise<void> {
  if (!call) return;
  const ref = { step_id, item, call_id: call.id };
  const { outcome } = (await tx.steps.findCall(run_id, ref)) ?? {};
  if (outcome && 'failure' in outcome && outcome.failure.kind === 'refused')
    await tx.steps.recordOutcome(run_id, ref, { failure: { ...outcome.failure, effect: 'unknown' } });
}

function inferEffect(state: StepState | undefined): AttemptEffect {
  if (state?.status === 'succeeded') return 'applied';
  return state?.status === 'retrying' && !state.in_doubt && !state.idempotent ? 'not_applied' : 'unknown';
}

async function backfillGatewayCall(tx: Transaction, id: string): Promise<void> {
  const call = await tx.gateCalls.find('id', id);
  if (call?.source !== 'gateway') return;
  const { stage } = call;
  const current = await latestEdit(tx, call.approval_id);
  const approval = current.claimed_at === null ? await latestEdit(tx, call.id) : current;
  if (approval.claimed_at === null) return;
  const call_id = stage.is === 'sending' ? stage.id : undefined;
  await addAttempt(tx, getGatewayWrite(call), [], approval, { call_id, effect: 'unknown', idempotency_key: id });
}

/** With a `call_id`, the attempt is still in flight. */
async function addAttempt(
  tx: Transaction,
  write: LogicalWrite,
  earlier: LedgerEntry[],
  approval: ApprovalState,
  { call_id, effect, idempotency_key }: { call_id?: string; effect: AttemptEffect; idempotency_key?: string },
): Promise<LedgerEntry> {
  const planned = createAttempt(write, earlier, approval, approval.claimed_at ?? tx.at);
  const attempt = {
    ...planned,
    id: call_id ?? approval.id,
    effect,
    idempotency_key: idempotency_key ?? planned.idempotency_key,
    ...(call_id === undefined && { ended_at: planned.started_at, error: effect === 'unknown' ? NO_RECORD : undefined }),
  };
  await tx.writeAttempts.add(attempt);
  return attempt;
}
