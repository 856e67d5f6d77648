import { compileSchema } from '../../core/documents/json-schema.ts';
import { invalid, Refusal } from '../../core/errors.ts';
import { hashOf, measure } from '../../core/json.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { requireCapability } from '../../core/members/roles.ts';
import { under } from '../../core/problems.ts';
import type { Resolution, Wait } from '../../core/waits/wait.ts';
import { Visibility } from '../members/visibility.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { presentWait, visibleWait } from './read.ts';
import { catchUp, wakeWait } from './record.ts';

const PAYLOAD_KB = 64;

/** Ends a wait from outside. Saying the same thing again changes nothing, and is not an error. */
export async function resolveWait(
  tenant: Tenant,
  caller: Caller,
  id: string,
  { payload = null }: Resolution,
): Promise<Wait> {
  const { config, store } = tenant;
  requireCapability(config, caller, 'orchestration.resolve_wait');
  const seen = await visibleWait(tenant, caller, id, store.read);
  const answer = answerFor(seen, payload);
  // The author asked for time to pass, or for a signed delivery. Doing without is overruling the run.
  if (seen.kind !== 'condition') requireCapability(config, caller, 'run.control');

  const wait = await store.write(async (tx) => {
    let current = await catchUp(tx, config, await visibleWait(tenant, caller, id, tx));
    await once(tx, caller, async () => {
      if (current.status === 'waiting') current = await wakeWait(tx, current, caller.member, answer);
      return id;
    });
    return current;
  });
  const visibility = new Visibility(config, store.read, caller);
  // Comparing with a stored payload that the caller may not read would confirm a guess.
  const mayCompare = wait.ended_by === caller.member || (await visibility.mayReadWait(wait));
  // Refused only now, because a timeout that was found on the way has to be committed.
  if (wait.status === 'woken' && mayCompare && hashOf({ ...wait.result, ...answer }) === hashOf(wait.result))
    return presentWait(visibility, wait);
  const how =
    wait.status === 'woken' && mayCompare
      ? 'was already woken, with another payload'
      : `is already ${wait.status.replace('_', ' ')}`;
  throw new Refusal('already_settled', `${id} ${how}.`, { current_status: wait.status });
}

function answerFor({ id, kind, approval_id, schema }: Wait, payload: Json): JsonObject {
  if (kind === 'approval') {
    const message = `${id} waits for people, so it cannot be resolved. Decide ${approval_id ?? ''} instead.`;
    throw new Refusal('conflict', message, { approval_id });
  }
  if (measure('The payload', payload) > PAYLOAD_KB * 1024)
    throw new Refusal('too_large', `The payload is larger than the limit of ${PAYLOAD_KB} KB.`);
  const problems = schema ? compileSchema(schema, true)(payload) : [];
  if (kind === 'timer' && payload !== null) problems.push({ path: [], message: 'A timer takes none.' });
  if (problems.length > 0) throw invalid('The resolution', under(['payload'], problems));
  return { timer: {}, webhook: { body: payload }, condition: { payload } }[kind];
}
