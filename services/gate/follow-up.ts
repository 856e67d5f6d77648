import { OWNER_LOST_FAILURE } from '../../core/calls/outcome.ts';
import { lapsesAt } from '../../core/gate/calls.ts';
import { milliseconds } from '../../core/time.ts';
import type { ApprovalRecord } from '../../store/tables/approvals.ts';
import type { Tenant } from '../tenant.ts';
import { findCallByApproval } from './record.ts';
import { completeSend } from './send-outcome.ts';
import { sendApprovedCall } from './send.ts';

const POLL_INTERVAL_MS = 3000;
/** How long after `retry_at` the process that holds a call's arguments has to claim the retry. */
const RETRY_GRACE_MS = 5000;

/** Acts on a settled approval of an outside agent's call. Returns the delay until the next invocation, or null. */
export async function followUpCall(tenant: Tenant, { state, args }: ApprovalRecord): Promise<number | null> {
  const { config, store, calls } = tenant;
  const standing = await store.write((tx) => findCallByApproval(tx, config, state));
  if (!standing) return null;
  const { id, stage } = standing.call;
  if (stage.is === 'sending') {
    if (!(await calls.isLost(stage))) return POLL_INTERVAL_MS;
    const outcome = { failure: OWNER_LOST_FAILURE };
    await store.write((tx) => completeSend(tx, tenant, standing, stage, outcome, { can_retry: args !== null }));
    return 0;
  }
  if (stage.is === 'asking') {
    const deadline = lapsesAt(state, config.gate);
    if (state.source === 'tool_gate') return Math.max(1, deadline - Date.now());
    const delayMs = (stage.earlier?.retry_at ?? 0) + (args ? 0 : RETRY_GRACE_MS) - Date.now();
    if (delayMs > 0) return delayMs;
    return (await sendApprovedCall(tenant, state, args, deadline)) ? 0 : POLL_INTERVAL_MS;
  }
  if ((await store.read.gateCalls.result(id)) === undefined) return null;
  const remainingMs = stage.at + milliseconds(config.gate.claim_within) - Date.now();
  if (remainingMs > 0) return remainingMs;
  await store.write((tx) => tx.gateCalls.eraseResult(id));
  return null;
}
