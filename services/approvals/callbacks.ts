import { WorkflowNotFoundError } from '@temporalio/client';
import { callbackDelay } from '../../core/approvals/external.ts';
import type { Callback, SignalCallback } from '../../core/approvals/external.ts';
import type { ApprovalState } from '../../core/approvals/schema.ts';
import type { Config } from '../../core/config/schema.ts';
import { codeOf, messageOf, Refusal } from '../../core/errors.ts';
import { retryAfter } from '../../core/network.ts';
import { judge } from '../../core/policy/judge.ts';
import type { ApprovalRecord } from '../../store/tables/approvals.ts';
import { egressOf } from '../../tools/egress/egress.ts';
import type { Caller, Tenant } from '../tenant.ts';

// A callback says only that there is news. Its receiver asks the API what was decided, so a forged one gains nothing.

const CALLBACK_TOOL = 'approval.callback';
const ANSWER_MS = 10_000;
const GRPC_NOT_FOUND = 5;

interface Setback {
  error: string;
  is_final?: boolean;
  retry_after_ms?: number;
}

const allowedUrl = (config: Config, url: string): URL => egressOf(config).check('callback', url);

/** A callback is a POST that nobody approves. So only an admin's word, or a rule's, can aim one. */
export function vetCallback(config: Config, caller: Caller, callback: Callback): void {
  if (!('url' in callback)) return;
  const args = { url: allowedUrl(config, callback.url).href };
  const verdict = judge(config, { tool: { name: CALLBACK_TOOL }, args, outside: caller.role !== 'admin' });
  if (verdict.gate !== 'deny') return;
  const remedy = `A rule with \`match: ${CALLBACK_TOOL}\` must list its URL.`;
  throw new Refusal('forbidden', `${caller.member} may not have this callback: ${verdict.reason}. ${remedy}`);
}

/** Tells whoever asked from outside how their approval ended. Gives the time until the next try, or null when done. */
export async function deliverCallback(tenant: Tenant, { state }: ApprovalRecord): Promise<number | null> {
  const { store, log, redact } = tenant;
  const { id: approval_id, run_id, winning_decision } = state;
  const callback = await store.read.callbacks.find(approval_id);
  if (!callback) return null;
  const sending = 'url' in callback ? post(tenant, callback.url, state) : signal(tenant, callback);
  const setback = await sending.catch(setbackOf);
  const error = setback && redact(setback.error).slice(0, 300);

  const failing_for_ms = Date.now() - Date.parse(winning_decision?.decided_at ?? state.expires_at);
  const delay = !setback || setback.is_final ? null : callbackDelay(failing_for_ms, setback.retry_after_ms);
  if (delay !== null) {
    log.warn({ approval_id }, `A callback failed, and will be sent again: ${error ?? ''}`);
    return delay;
  }
  await store.write(async (tx) => {
    await tx.callbacks.remove(approval_id);
    if (error === undefined) return;
    tx.emit('approval.delivery_failed', { approval_id, run_id }, { destination: 'callback', error });
    await tx.approvals.noteDeliveryFailure(approval_id, { destination: 'callback', error, at: tx.at });
  });
  return null;
}

function setbackOf(error: unknown): Setback {
  const { cause = error } = error as Error;
  return { error: messageOf(cause) || String(codeOf(cause)), is_final: error instanceof Refusal };
}

/** Without `http.headers`: a member chose the URL, and must not borrow the operator's credentials. */
async function post({ config }: Tenant, target: string, { id }: ApprovalState): Promise<Setback | undefined> {
  const url = allowedUrl(config, target);
  const { ok, status, headers, body } = await egressOf(config).fetchFor('callback')(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'user-agent': 'tollgate', 'idempotency-key': id },
    body: JSON.stringify({ approval_id: id }),
    signal: AbortSignal.timeout(ANSWER_MS),
  });
  await body?.cancel();
  if (ok) return undefined;
  const retry_after_ms = retryAfter(headers.get('retry-after'), Date.now());
  return { error: `${url.host} answered ${status}.`, is_final: status === 410, retry_after_ms };
}

/**
 * A workflow consents to a signal by having its name as a key of its memo, which only its own code or its starter can
 * write. So no member can disturb another's workflow, or one of Tollgate's. Keys stay readable under a payload codec.
 */
async function signal({ temporal, log }: Tenant, { workflow_id, signal: name }: SignalCallback): Promise<undefined> {
  const { client } = temporal();
  const workflow = client.workflow.getHandle(workflow_id);
  // Not the client's own `describe`, which would decode the memo's values.
  const execution = { workflowId: workflow_id };
  try {
    const found = await client.workflowService.describeWorkflowExecution({
      namespace: client.options.namespace,
      execution,
    });
    // A workflow that has learnt the outcome by asking has taken its key away, so this is no failure.
    if (!found.workflowExecutionInfo?.memo?.fields?.[name]) log.debug(execution, `Its memo has no key ${name}`);
    else await workflow.signal(name);
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError || codeOf(error) === GRPC_NOT_FOUND)) throw error;
    log.warn(execution, 'A callback’s workflow is not running in Tollgate’s namespace');
  }
}
