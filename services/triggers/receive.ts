import { notFound, Unavailable } from '../../core/errors.ts';
import { shareBudget } from '../../core/expressions/budget.ts';
import { holds } from '../../core/expressions/template.ts';
import { hashOf, own } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import { POLICY } from '../../core/members/roles.ts';
import { describeSuspension } from '../../core/members/suspension.ts';
import { milliseconds } from '../../core/time.ts';
import type { Delivery } from '../../core/triggers/delivery.ts';
import { readDelivery } from '../../core/triggers/requests.ts';
import type { WebhookRequest } from '../../core/triggers/requests.ts';
import type { Reception, TriggerOutcome, TriggerState } from '../../core/triggers/schema.ts';
import { yieldIfBusy } from '../../store/time-slice.ts';
import type { Transaction } from '../../store/transaction.ts';
import type { Tenant } from '../tenant.ts';
import { keepDelivery, wakeWaits } from '../waits/deliveries.ts';
import { fire, skipRefused } from './fire.ts';
import { requireSigned } from './signatures.ts';

const DEFAULT_KEEP = '7d';
/** As long as Stripe lets an event be sent again by hand, and longer than any provider's own retries. */
const REMEMBER_MS = milliseconds('30d');
const EVENT_ID_CHARACTERS = 200;

/** One commit holds all that a delivery does, so its sender's retry finds either all of it or none. */
export async function receiveWebhook(tenant: Tenant, name: string, request: WebhookRequest): Promise<Reception> {
  const webhook = own(tenant.config.webhooks, name);
  if (!webhook) throw notFound('webhook', name);
  await requireSigned(name, webhook, request);
  const { delivery, key } = readDelivery(webhook, request);
  const { id } = delivery.event;
  const digest = id === null ? undefined : hashOf([name, id]);
  const cause = { webhook: name, event_id: id?.slice(0, EVENT_ID_CHARACTERS) ?? null };

  return tenant.store.write(async (tx) => {
    const earlier = digest && (await tx.triggers.seen.find(digest));
    if (earlier) return { ...earlier, duplicate: true };

    const position = tx.emit('webhook.received', {}, cause);
    const fired = await fireTriggers(tenant, tx, name, delivery, cause);
    const started = fired.filter(({ outcome }) => !outcome.skipped);
    const reception: Reception = {
      duplicate: false,
      runs: started.flatMap(({ outcome }) => outcome.run_id ?? []),
      waits: [],
      kept: false,
      skipped: fired.flatMap(({ trigger: { automation, id }, outcome: { skipped } }) =>
        skipped ? { automation, trigger: id, reason: skipped } : [],
      ),
    };
    const keep_ms = milliseconds(webhook.keep_for ?? DEFAULT_KEEP);
    if (key !== undefined) {
      // A trigger with no `if` takes everything, so its match says nothing about what a delivery means.
      const picked = fired.filter(({ trigger, matched }) => matched && trigger.definition.if !== undefined);
      const automations = (some: Fired[]): string[] => some.map(({ trigger }) => trigger.automation);
      const arrival = { webhook: name, key, delivery, triggered: automations(picked) };
      reception.waits = await wakeWaits(tx, tenant.config, arrival);
      const early = { ...arrival, triggered: automations([...picked, ...started]), position, keep_ms };
      reception.kept = reception.waits.length === 0 && (await keepDelivery(tx, early, started.length > 0));
    }
    if (digest) await tx.triggers.seen.add(digest, reception, tx.now + Math.max(REMEMBER_MS, keep_ms));
    return reception;
  });
}

interface Fired {
  trigger: TriggerState;
  outcome: TriggerOutcome;
  /** False if its `if` could not be evaluated. */
  matched: boolean;
}

async function fireTriggers(
  tenant: Tenant,
  tx: Transaction,
  webhook: string,
  delivery: Delivery,
  cause: JsonObject,
): Promise<Fired[]> {
  const fired: Fired[] = [];
  for (const trigger of await tx.triggers.matching({ webhook })) {
    // Accepting the delivery would lose it, so its sender is told to try again.
    if (trigger.paused_by === POLICY) throw new Unavailable(describeSuspension(`A trigger of the webhook ${webhook}`));
    await yieldIfBusy();
    const [occasion, scope] = [{ trigger, cause }, shareBudget({ ...delivery })];
    try {
      if (holds(trigger.definition.if ?? true, scope))
        fired.push({ trigger, matched: true, outcome: await fire(tenant, tx, occasion, scope) });
    } catch (error) {
      fired.push({ trigger, matched: false, outcome: await skipRefused(tenant, tx, occasion, error) });
    }
  }
  return fired;
}

/** Erases the deliveries and the event ids whose time is up. */
export async function forgetDeliveries({ config, store }: Tenant): Promise<void> {
  if (Object.keys(config.webhooks).length === 0 && (await store.read.waits.kept.isEmpty())) return;
  await store.write(async (tx) => {
    await tx.waits.kept.removeExpired(tx.now);
    await tx.triggers.seen.removeExpired(tx.now);
  });
}
