import type { Logger } from 'pino';
import { SHORTEST_PUBLIC_TOKEN } from '../core/config/tenants.ts';
import { Refusal } from '../core/errors.ts';
import { isLoopback } from '../core/network.ts';
import { ensureAdminToken } from './config/admin-token.ts';
import type { FoundToken } from './config/admin-token.ts';
import { createDataFolder, leaveServerNote, lockDataFolder } from './storage/data-folder.ts';
import { postgresUrl } from './storage/database.ts';
import { listen } from './listener.ts';
import { setting } from './config/places.ts';
import type { Places } from './config/places.ts';
import { ROLES } from './roles.ts';
import type { ServerRole } from './roles.ts';
import { shutdown } from './shutdown.ts';
import type { OnStop } from './shutdown.ts';
import { openLog } from './telemetry/log.ts';
import { startEmbeddedTemporal } from './temporal/embedded.ts';
import { clusterSettings } from './temporal/settings.ts';

export interface ServerOptions extends Places {
  host: string;
  port: number;
  /** Default: all. */
  roles?: readonly ServerRole[];
  unsafe_no_api_token?: boolean;
}

export interface RunningServer {
  url: string;
  /** Undefined when authentication is off, and without the role `api`. */
  admin?: FoundToken;
  store: string;
  temporal: string;
  /** Rejects if the server can no longer work. */
  running: Promise<void>;
  stop: () => Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const log = openLog(options.roles ?? ROLES);
  const { onStop, stop } = shutdown(log);
  try {
    return { ...(await assemble(options, log, onStop)), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function assemble(options: ServerOptions, log: Logger, onStop: OnStop): Promise<Omit<RunningServer, 'stop'>> {
  const { data_dir, roles = ROLES } = options;
  const [cluster, usesSqlite] = [clusterSettings(), postgresUrl() === undefined];
  if (roles.length < ROLES.length && (usesSqlite || !cluster)) {
    const needs = 'set TOLLGATE_DATABASE_URL to PostgreSQL and TEMPORAL_ADDRESS to a Temporal server';
    throw new Refusal('invalid', `With --role, processes share their store and Temporal: ${needs}.`);
  }
  const admin = roles.includes('api') ? await adminTokenFor(options) : undefined;
  createDataFolder(data_dir);
  if (usesSqlite || !cluster) onStop(lockDataFolder(data_dir));
  const listener = await listen(options.host, options.port);
  onStop(listener.close);
  if (roles.includes('api')) onStop(leaveServerNote(data_dir, listener.url));

  // Temporal's server and our modules each take a good part of a second to load, so they load side by side.
  const embedded = cluster ? undefined : await startEmbeddedTemporal(data_dir, log);
  if (embedded) onStop(embedded.stop);
  const { startParts } = await import('./parts.ts');
  const temporal = cluster ?? { connection: { address: embedded?.address }, namespace: 'default' };
  const { tenants, running } = await startParts({
    places: options,
    roles,
    admin_token: admin?.token,
    listener,
    log,
    onStop,
    temporalSettings: () => Promise.resolve(embedded?.ready).then(() => temporal),
    embedded,
  });
  const store = tenants.home.store.backend.kind;
  return { url: listener.url, admin, store, temporal: temporal.connection.address ?? '', running };
}

async function adminTokenFor({ host, unsafe_no_api_token }: ServerOptions): Promise<FoundToken | undefined> {
  if (unsafe_no_api_token ?? /^(1|true)$/i.test(setting('TOLLGATE_UNSAFE_NO_API_TOKEN') ?? '')) {
    if (isLoopback(host)) return undefined;
    throw new Refusal(
      'invalid',
      `Without a token, anyone who reaches ${host} could approve anything. Bind 127.0.0.1, or keep the token.`,
    );
  }
  const admin = await ensureAdminToken();
  if (isLoopback(host) || admin.token.length >= SHORTEST_PUBLIC_TOKEN) return admin;
  throw new Refusal(
    'invalid',
    `The token in ${admin.source} is too short to face a network. Use ${SHORTEST_PUBLIC_TOKEN} characters or more.`,
  );
}
