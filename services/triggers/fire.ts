import { Refusal } from '../../core/errors.ts';
import type { Scope } from '../../core/expressions/cel.ts';
import { render } from '../../core/expressions/template.ts';
import { measure } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import type { SkipReason, TriggerOutcome, TriggerState } from '../../core/triggers/schema.ts';
import { HIDDEN_TEXT } from '../../core/visibility/redact.ts';
import type { Transaction } from '../../store/transaction.ts';
import { compiledVersion } from '../automations/versions.ts';
import { Visibility } from '../members/visibility.ts';
import { mayStart } from '../runs/start.ts';
import type { Tenant } from '../tenant.ts';
import { admitRun, Occupied } from './concurrency.ts';

const DETAIL_CHARACTERS = 300;

/** One occasion for a trigger. `cause` says which, in its event. */
export interface Occasion {
  trigger: TriggerState;
  cause: JsonObject;
}

async function record(tx: Transaction, { trigger, cause }: Occasion, last: TriggerOutcome): Promise<TriggerOutcome> {
  const { automation, id, owner } = trigger;
  const { run_id, skipped, detail } = last;
  const data = { automation, trigger: id, run_as: owner, ...cause, ...(skipped && { reason: skipped, detail }) };
  tx.emit(skipped ? 'trigger.skipped' : 'trigger.fired', { run_id }, data);
  await tx.triggers.save({ ...trigger, last, last_run_id: skipped ? trigger.last_run_id : run_id });
  return last;
}

/** Nothing is skipped in silence: it is an event, and it shows on the trigger. */
export const skip = (
  tx: Transaction,
  occasion: Occasion,
  skipped: SkipReason,
  detail: string,
  run_id: string | null = null,
): Promise<TriggerOutcome> => record(tx, occasion, { at: tx.at, run_id, skipped, detail });

export async function skipRefused(
  tenant: Tenant,
  tx: Transaction,
  occasion: Occasion,
  error: unknown,
): Promise<TriggerOutcome> {
  if (error instanceof Occupied) return skip(tx, occasion, 'concurrency', error.message, error.run_id);
  if (!(error instanceof Refusal)) throw error;
  // The message may quote the run's input, and every reader of events and triggers sees `detail`.
  const { automation, version, owner } = occasion.trigger;
  const isReadable = await new Visibility(tenant.config, tx, null).mayReadRun({
    automation,
    version,
    requested_by: owner,
  });
  const detail = isReadable ? tenant.redact(error.message) : `${HIDDEN_TEXT} The trigger’s \`if\` or \`input\` failed.`;
  return skip(tx, occasion, 'error', detail.slice(0, DETAIL_CHARACTERS));
}

/** Starts a run as the trigger's owner, or says why not. */
export async function fire(tenant: Tenant, tx: Transaction, occasion: Occasion, scope: Scope): Promise<TriggerOutcome> {
  const { automation, id, version, owner, definition, paused_by } = occasion.trigger;
  if (paused_by !== null) return skip(tx, occasion, 'paused', `${paused_by} paused this trigger.`);
  if (!mayStart(tenant.config, owner, automation))
    return skip(tx, occasion, 'owner', `${owner}, who saved version ${version}, may no longer start ${automation}.`);
  try {
    const input = render(definition.input ?? {}, scope) as JsonObject;
    measure('The input', input);
    const compiled = await compiledVersion(tenant, automation, version, tx);
    const run = await admitRun(tx, compiled, { version, input, requested_by: owner, trigger: id });
    return await record(tx, occasion, { at: tx.at, run_id: run.id, skipped: null, detail: null });
  } catch (error) {
    return skipRefused(tenant, tx, occasion, error);
  }
}
