// The slow-loading half of a server, which `server.ts` imports while Temporal starts.
import type { Logger } from 'pino';
import { openAdapters } from '../channels/platforms.ts';
import type { Adapters } from '../channels/platforms.ts';
import { platformsOf } from '../core/chat/routing.ts';
import { LEASE_RENEWAL_MS, registerAdminToken, renewAdminToken } from '../services/members/admin-tokens.ts';
import type { AdminToken } from '../services/members/authenticate.ts';
import { Tenants } from '../services/members/tenants.ts';
import { HeadStarts } from '../services/runs/engine/head-start.ts';
import { settleArrival } from '../services/storage/arrival.ts';
import { backfillLedger } from '../services/storage/ledger-backfill.ts';
import type { Tenant } from '../services/tenant.ts';
import { migrate } from '../store/migrate.ts';
import { repeat } from './chores.ts';
import { openBackend } from './storage/database.ts';
import { drain, DRAIN_MS } from './drain.ts';
import { openFront } from './front.ts';
import type { Listener } from './listener.ts';
import { dispatchOutbox } from './temporal/outbox.ts';
import type { Places } from './config/places.ts';
import { createReadinessCheck } from './readiness.ts';
import { followConfig } from './config/reload.ts';
import { keepSweeping } from './storage/retention.ts';
import type { ServerRole } from './roles.ts';
import type { OnStop } from './shutdown.ts';
import { loadSites } from './config/sites.ts';
import { openTelemetry } from './telemetry/telemetry.ts';
import type { Telemetry } from './telemetry/telemetry.ts';
import { installRuntime } from './telemetry/temporal.ts';
import { openTemporal } from './temporal/connection.ts';
import type { Temporal } from './temporal/connection.ts';
import { courier } from './temporal/courier.ts';
import type { Labelling } from './temporal/courier.ts';
import type { EmbeddedTemporal } from './temporal/embedded.ts';
import { startReconciler } from './temporal/reconcile.ts';
import { ensureSearchAttributes } from './temporal/search-attributes.ts';
import type { ClusterSettings } from './temporal/settings.ts';
import { startWorker } from './temporal/worker.ts';
import type { TemporalWorker } from './temporal/worker.ts';
import { openTenant } from './tenant.ts';

export interface Groundwork {
  places: Places;
  roles: readonly ServerRole[];
  admin_token?: string;
  listener: Listener;
  /** Resolves once Temporal listens. */
  temporalSettings: () => Promise<ClusterSettings>;
  /** Absent with a Temporal cluster. */
  embedded?: EmbeddedTemporal;
  log: Logger;
  onStop: OnStop;
}

const NO_PUBLIC_URL =
  'Set public_url to where the role api is reached. Until then, links from chat to the panel lead to this process, which has none.';

export async function startParts(ground: Groundwork): Promise<{ tenants: Tenants; running: Promise<void> }> {
  const { places, roles, listener, embedded, log, onStop } = ground;
  const telemetry = await openTelemetry(log, roles, onStop);
  const tenants = await openTenants(ground, telemetry, () => temporal);
  const adapters = new Map<Tenant, Adapters>();
  for (const { tenant } of tenants.all) adapters.set(tenant, await openAdapters(tenant.config, tenant.public_url));

  // The tenant's id is random, so deployments that share a namespace never take each other's tasks.
  const { connection, namespace, task_queue } = await ground.temporalSettings();
  const temporal = await openTemporal(
    connection,
    namespace,
    task_queue ?? `tollgate-${tenants.home.store.tenant_id}`,
    installRuntime(log, telemetry),
  );
  const worker = await startWork(ground, telemetry, temporal, tenants, adapters);

  const { data_dir } = places;
  const checkReadiness = createReadinessCheck({ tenant: tenants.home, temporal, data_dir, worker, embedded });
  const { app, hangUps } = openFront(roles, tenants, adapters, checkReadiness);
  listener.serve(telemetry.observe(app));
  onStop(() => drain([...adapters.keys()], listener, hangUps, worker), DRAIN_MS);
  return { tenants, running: worker?.running ?? new Promise(() => undefined) };
}

async function openTenants(ground: Groundwork, telemetry: Telemetry, temporal: () => Temporal): Promise<Tenants> {
  const { places, roles, admin_token, listener, log, onStop } = ground;
  const sites = await loadSites(places, admin_token);
  const backend = await openBackend(places.data_dir, log);
  onStop(() => backend.close());
  await migrate(backend);
  const shared = { backend, temporal, public_url: sites[0].config.public_url ?? listener.url, log, onStop };
  const opened = [];
  for (const site of sites) {
    const tenant = await openTenant(site, shared);
    const hasChat = platformsOf(tenant.config.channels).length > 0;
    if (hasChat && !roles.includes('api') && !site.config.public_url && !sites[0].config.public_url)
      tenant.log.warn(NO_PUBLIC_URL);
    telemetry.watch(tenant);
    await backfillLedger(tenant.store);
    await settleArrival(tenant);
    onStop(await followConfig(tenant, site.config_file));
    opened.push({ ...site, tenant, admin_token: await holdAdminToken(tenant, site.admin_token, onStop) });
  }
  return new Tenants(opened);
}

/** Registers the admin token that this process accepts, and renews its lease while other processes may share the store. */
async function holdAdminToken(
  tenant: Tenant,
  secret: string | undefined,
  onStop: OnStop,
): Promise<AdminToken | undefined> {
  if (secret === undefined) return undefined;
  const id = await registerAdminToken(tenant, secret);
  if (tenant.store.backend.kind !== 'sqlite')
    onStop(repeat('Renewing the admin token’s lease', LEASE_RENEWAL_MS, tenant.log, () => renewAdminToken(tenant, id)));
  return { id, secret };
}

/** Every process delivers its own commits to Temporal. Only one with the role `worker` takes tasks from it. */
async function startWork(
  { roles, embedded, log, onStop }: Groundwork,
  telemetry: Telemetry,
  temporal: Temporal,
  tenants: Tenants,
  adapters: Map<Tenant, Adapters>,
): Promise<TemporalWorker | undefined> {
  let labelling: Labelling = 'none';
  if (!embedded) labelling = (await ensureSearchAttributes(temporal, log)) ? 'attributes' : 'summaries';
  const headStarts = new HeadStarts();
  const couriers = new Map(tenants.all.map(({ tenant }) => [tenant, courier(tenant, headStarts, labelling)]));
  const worker = roles.includes('worker')
    ? await startWorker(temporal, tenants, adapters, headStarts, telemetry)
    : undefined;
  if (worker) {
    onStop(worker.stop);
    for (const { tenant } of tenants.all) onStop(keepSweeping(tenant));
    onStop(startReconciler({ temporal, backend: tenants.home.store.backend, couriers, embedded, log }));
  }
  for (const [tenant, deliver] of couriers) onStop(dispatchOutbox(tenant, deliver));
  return worker;
}
