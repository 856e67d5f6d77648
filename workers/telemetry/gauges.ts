import { Gauge } from 'prom-client';
import type { Registry } from 'prom-client';
import { timestamp } from '../../core/time.ts';
import { dayAccount } from '../../services/budgets/accounts.ts';
import type { Tenant } from '../../services/tenant.ts';
import { readBacklog } from '../../store/backlog.ts';
import { atMost } from '../chores.ts';

const GAUGES = {
  store_up: 'Whether the store answered this scrape. At 0, the other gauges of the tenant are absent',
  approvals_pending: 'Approvals that wait for people',
  approval_oldest_age_seconds: 'How long the oldest pending approval has waited',
  uncertain_writes_pending: 'Writes of which nobody has yet said whether they happened',
  runs_open: 'Runs that have not ended',
  goals_open: 'Goals that have not ended',
  cards_stale: 'Chat cards and messages that are yet to be posted or brought up to date',
  outbox_messages: 'Starts and signals in the outbox',
  outbox_lag_seconds: 'The age of the oldest message in the outbox',
  day_tokens: 'Model tokens charged today (UTC), inside and outside runs',
  day_tokens_limit: 'The cap on them, if there is one',
  day_cost: 'Model cost charged today (UTC), inside and outside runs',
  day_cost_limit: 'The cap on it, if there is one',
};
type Readings = Partial<Record<keyof typeof GAUGES, number>>;

/** Well inside Prometheus's own ten seconds, so that a store which hangs does not take the other metrics with it. */
const PATIENCE_MS = 5000;
const DOWN: Readings = { store_up: 0 };

/** An id is a prefix, its time in base 36, and twelve random characters. */
const madeAt = (id: string): number => parseInt(id.slice(id.indexOf('_') + 1, -12), 36);

async function read({ store, config }: Tenant): Promise<Readings> {
  const { oldest_approval_id, oldest_letter_id, ...counts } = await readBacklog(store);
  const [oldest] = await store.read.approvals.states(oldest_approval_id ? [oldest_approval_id] : []);
  const now = Date.now();
  const [day] = await store.read.ledger.balances([dayAccount(config.budgets, { at: timestamp(now) })]);
  const secondsSince = (moment: number): number => Math.max(0, now - moment) / 1000;
  return {
    store_up: 1,
    approvals_pending: counts.pending_approvals,
    approval_oldest_age_seconds: oldest ? secondsSince(Date.parse(oldest.requested_at)) : 0,
    uncertain_writes_pending: counts.uncertain_writes,
    runs_open: counts.open_runs,
    goals_open: counts.open_goals,
    cards_stale: counts.stale_cards,
    outbox_messages: counts.letters,
    outbox_lag_seconds: oldest_letter_id ? secondsSince(madeAt(oldest_letter_id)) : 0,
    day_tokens: day?.tokens,
    day_tokens_limit: day?.max_tokens,
    day_cost: day?.cost,
    day_cost_limit: day?.max_cost,
  };
}

/** Gives the function that sets them from each tenant's store. Every process reports the same, so take their `max`. */
export function storeGauges(registry: Registry, tenants: Tenant[]): () => Promise<void> {
  const gauges = Object.entries(GAUGES).map(([key, help]) => ({
    key: key as keyof Readings,
    gauge: new Gauge({ name: `tollgate_${key}`, help, labelNames: ['tenant'], registers: [registry] }),
  }));
  let round: { readings: Map<Tenant, Readings>; ended: Promise<void> } | undefined;

  // One tenant at a time, and one round at a time: however many scrape, they hold one connection.
  async function readAll(readings: Map<Tenant, Readings>): Promise<void> {
    for (const tenant of tenants) {
      await read(tenant).then(
        (values) => readings.set(tenant, values),
        (err: unknown) => tenant.log.warn({ err }, 'The store could not be read for metrics'),
      );
    }
  }

  return async () => {
    const fresh = new Map<Tenant, Readings>();
    const { readings, ended } = (round ??= {
      readings: fresh,
      ended: readAll(fresh).finally(() => (round = undefined)),
    });
    await atMost(PATIENCE_MS, ended);
    for (const { key, gauge } of gauges) {
      gauge.reset();
      for (const tenant of tenants) {
        const value = (readings.get(tenant) ?? DOWN)[key];
        if (value !== undefined) gauge.set({ tenant: tenant.store.tenant_name }, value);
      }
    }
  };
}
