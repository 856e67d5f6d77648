import { setTimeout as sleep } from 'node:timers/promises';
import { OWNER_LOST_FAILURE } from '../../../core/calls/outcome.ts';
import type { StoredCall } from '../../../store/tables/steps.ts';
import type { Tenant } from '../../tenant.ts';
import { recordCallOutcome } from './call-outcomes.ts';

const POLL = { first_ms: 250, longest_ms: 2000, growth: 1.1 };
/** After the first outcome, the watcher waits for more, so that one activity consumes many. */
const BATCH_DELAY = { per_call_ms: 5, max_ms: 250 };

/** Returns once any call of `run_id` that outlasted its activity has an outcome or is lost, or none is in flight. */
export async function awaitCallOutcome(tenant: Tenant, run_id: string, signal: AbortSignal): Promise<void> {
  const { calls, store } = tenant;
  for (let pause = POLL.first_ms; ; pause = Math.min(pause * POLL.growth, POLL.longest_ms)) {
    // Subscribed before the read, so that no outcome of this process is missed. Those of others are polled.
    const { promise: hasOutcome, resolve } = Promise.withResolvers();
    calls.outcomes.once(run_id, resolve);
    try {
      const stored = await store.read.steps.listCalls(run_id);
      const inFlight = stored.filter(({ has_outcome }) => !has_outcome);
      if (inFlight.length === 0) return;
      if (inFlight.length < stored.length)
        return await sleep(Math.min(inFlight.length * BATCH_DELAY.per_call_ms, BATCH_DELAY.max_ms));
      if (await recordLostCalls(tenant, run_id, inFlight)) return;
      await Promise.race([hasOutcome, sleep(pause, undefined, { signal })]);
    } finally {
      calls.outcomes.off(run_id, resolve);
    }
  }
}

/** Returns whether any call was lost. That is stored, because the process that advances the run has not watched it. */
async function recordLostCalls(tenant: Tenant, run_id: string, inFlight: StoredCall[]): Promise<boolean> {
  const { calls, store } = tenant;
  // Each check of another process is a query, so its call with the earliest deadline stands for the rest.
  const unregistered = inFlight
    .filter(({ claim }) => !calls.get(claim.id))
    .sort((a, b) => a.claim.deadline - b.claim.deadline);
  const lost: StoredCall[] = [];
  for (const [owner, group] of Map.groupBy(unregistered, ({ claim }) => claim.owner)) {
    const [earliest] = group;
    if (!earliest || !(await calls.isLost(earliest.claim))) continue;
    // A live owner has lost only the call that is past its deadline, or that it has abandoned.
    const isOwnerDead = Date.now() < earliest.claim.deadline && !(await store.backend.isAlive(owner));
    lost.push(...group.filter((call) => isOwnerDead || call === earliest || calls.isAbandoned(call.claim)));
  }
  if (lost.length === 0) return false;
  await store.write(async (tx) => {
    for (const { ref } of lost)
      if (!(await tx.steps.findCall(run_id, ref))?.outcome)
        await recordCallOutcome(tx, tenant, run_id, ref, { failure: OWNER_LOST_FAILURE });
  });
  return true;
}
