import { setTimeout as sleep } from 'node:timers/promises';
import type { ApprovalState } from '../../core/approvals/schema.ts';
import { mayHaveApplied } from '../../core/calls/attempts.ts';
import { Refusal } from '../../core/errors.ts';
import { getGatewayWrite } from '../../core/gate/calls.ts';
import type { Sending } from '../../core/gate/calls.ts';
import { hashOf, own } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Effect } from '../../core/policy/terms.ts';
import type { Transaction } from '../../store/transaction.ts';
import { forward } from '../../tools/mcp/forward.ts';
import { ToolFailure } from '../../tools/tool.ts';
import type { Tool } from '../../tools/tool.ts';
import { claimAttempt, getIdempotency, isReleaseInForce, planAttempt } from '../calls/ledger.ts';
import type { ToolCall, ToolCallOptions } from '../calls/tool-call.ts';
import { inToolSpan } from '../spans.ts';
import type { Tenant } from '../tenant.ts';
import { judgeAtGateway } from './offer.ts';
import { recordVerdict } from './proposal.ts';
import type { Proposal } from './proposal.ts';
import { endCall, findCallByApproval, moveTo } from './record.ts';
import type { Standing } from './record.ts';
import { completeSend, openUncertainWrite } from './send-outcome.ts';

export const createCallOptions = (
  { config }: Tenant,
  tool: Tool,
  args: JsonObject,
  { id, member, effect, idempotency_key }: { id: string; member: string; effect: Effect; idempotency_key: string },
): ToolCallOptions => ({
  owner_id: id,
  effect,
  timeout: config.gate.call_timeout,
  invoke(signal) {
    const context = { signal, member, idempotency_key, run_id: id, step_id: 'gateway', effect };
    return inToolSpan(tool.name, context, () => forward(tool, args, context));
  },
});

/** Commits `work`, then makes the call if `work` claimed it. `sent` resolves once it and its retries have ended. */
export async function claimAndSend<T>(
  tenant: Tenant,
  tool: Tool,
  { args, verdict }: Pick<Proposal, 'args' | 'verdict'>,
  work: (tx: Transaction, claim: (approved: Standing) => Promise<Standing>) => Promise<T>,
): Promise<{ value: T; sent?: Promise<void> }> {
  const { store, calls, log } = tenant;
  const { effect, idempotent } = verdict;
  let claimed: { call: ToolCall; standing: Standing; sending: Sending } | undefined;

  async function claim(tx: Transaction, standing: Standing): Promise<Standing> {
    const { approval, call: gateCall } = standing;
    const write = getGatewayWrite(gateCall);
    const earlier = await tx.writeAttempts.listByWrite([write.write_id]);
    const attempt = planAttempt(write, earlier, approval, getIdempotency(tool, verdict));
    if (!attempt) return openUncertainWrite(tx, standing, args);

    const call = calls.register(createCallOptions(tenant, tool, args, { ...gateCall, ...attempt, effect }));
    const attempts = (gateCall.stage.is === 'asking' ? (gateCall.stage.earlier?.attempts ?? 0) : 0) + 1;
    claimed = { call, standing, sending: { ...call.claim, effect, idempotent, attempts } };
    if (!(await claimAttempt(tx, call, approval, attempt))) throw new Error(`${approval.id} cannot be claimed.`);
    return moveTo(tx, standing, { is: 'sending', ...claimed.sending });
  }

  /** The retry runs here because the arguments of a call that a rule released are held only in memory. */
  async function storeOutcomeAndRetry({ call, standing, sending }: NonNullable<typeof claimed>): Promise<void> {
    let retry_at: number | undefined;
    await calls.detach(call, async (tx, outcome) => {
      retry_at = await completeSend(tx, tenant, standing, sending, outcome, { can_retry: true });
    });
    if (retry_at === undefined) return;
    await sleep(retry_at - Date.now(), undefined, { ref: false });
    // After an error, the approval's workflow takes over.
    await sendApprovedCall(tenant, standing.approval, args).catch((error: unknown) => {
      log.warn({ approval_id: standing.approval.id, err: error }, 'Failed to retry a gateway call');
    });
  }

  const value = await store
    .write((tx) => work(tx, (approved) => claim(tx, approved)))
    .catch((error: unknown) => {
      // The commit may have succeeded all the same. Then the store must record that nothing was sent.
      if (claimed) void storeOutcomeAndRetry(claimed);
      throw error;
    });
  if (!claimed) return { value };
  await calls.start(claimed.call);
  return { value, sent: storeOutcomeAndRetry(claimed) };
}

/**
 * Sends an approved call if the current config still allows it, or else ends it.
 * Returns false, with nothing changed, if the process is stopping or the tool's server is down before `deadline`.
 */
export async function sendApprovedCall(
  tenant: Tenant,
  approval: ApprovalState,
  args: JsonObject | null,
  deadline = 0,
): Promise<boolean> {
  const { config, store, tools, calls, redact } = tenant;
  if (calls.closing) return false;
  const whileUnsent = async (tx: Transaction, act: (standing: Standing) => Promise<unknown>): Promise<void> => {
    const standing = await findCallByApproval(tx, config, approval);
    if (standing?.call.stage.is === 'asking') await act(standing);
  };
  try {
    if (!args) throw new Refusal('conflict', 'Its arguments were not stored, and the process that held them stopped.');
    if (hashOf(args) !== approval.args_hash)
      throw new Refusal('conflict', `The stored call is not the one that ${approval.id} approved.`);
    if (!own(config.members, approval.requested_by))
      throw new Refusal('forbidden', `${approval.requested_by} is no longer a member.`);
    const tool = await tools.find(approval.tool);
    const verdict = judgeAtGateway(tenant, tool, args);
    if (verdict.gate === 'deny') {
      await store.note((log) => recordVerdict(log, approval, verdict));
      throw new Refusal('forbidden', `${tool.name} is denied by policy: ${verdict.reason}.`);
    }
    if (!(await isReleaseInForce(tenant, approval, args, verdict)))
      throw new Refusal('forbidden', 'The rule that released it is no longer in force.');
    const { sent } = await claimAndSend(tenant, tool, { args, verdict }, whileUnsent);
    await sent;
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof ToolFailure)) throw error;
    if (error instanceof ToolFailure && Date.now() < deadline) return false;
    await store.write((tx) => whileUnsent(tx, (standing) => endUnsent(tx, standing, redact(error.message))));
  }
  return true;
}

async function endUnsent(tx: Transaction, standing: Standing, cause: string): Promise<Standing> {
  const attempts = await tx.writeAttempts.listByWrite([getGatewayWrite(standing.call).write_id]);
  return endCall(
    tx,
    standing,
    attempts.some(mayHaveApplied)
      ? { outcome: 'in_doubt', message: `The call may have taken effect, and was not sent again. ${cause}` }
      : { outcome: 'refused', message: `The call was approved, but not made. ${cause}` },
  );
}
