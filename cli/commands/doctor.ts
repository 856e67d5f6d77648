import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Adapter } from '../../channels/channel.ts';
import { openAdapters } from '../../channels/platforms.ts';
import { messageOf } from '../../core/errors.ts';
import { givenToken, keptToken } from '../../workers/config/admin-token.ts';
import { openBackend, postgresUrl } from '../../workers/storage/database.ts';
import { placesOf } from '../../workers/config/places.ts';
import { loadConfig } from '../../workers/config/rulebook.ts';
import { findTemporal } from '../../workers/temporal/binary.ts';
import { clusterSettings } from '../../workers/temporal/settings.ts';
import { runningServer } from '../connection.ts';
import { faultOf, print, table } from '../output.ts';
import type { GlobalOptions } from '../output.ts';
import { withChecker } from './check.ts';

/** Each check says what it found, or throws what is wrong. */
type Checks = Record<string, () => string | Promise<string>>;

function checksFor(options: GlobalOptions): Checks {
  const places = placesOf(options);
  return {
    node() {
      if (Number.parseInt(process.versions.node) < 26)
        throw new Error(`${process.version} is too old. Install Node 26 or later.`);
      return process.version;
    },
    async config() {
      const { config } = await loadConfig(places);
      const source = existsSync(places.config_file) ? places.config_file : 'none, so the defaults apply';
      return `${source}; members: ${Object.keys(config.members).slice(0, 10).join(', ')}`;
    },
    async store() {
      let folder = places.data_dir;
      while (!existsSync(folder)) folder = dirname(folder);
      accessSync(folder, constants.W_OK);
      if (!postgresUrl()) return `SQLite in ${places.data_dir}`;
      await (await openBackend(places.data_dir, { warn: () => undefined })).close();
      return 'PostgreSQL answers';
    },
    async temporal() {
      const cluster = clusterSettings();
      if (!cluster) return `embedded, from ${findTemporal() ?? 'a binary that the first start will fetch'}`;
      const { connect } = await import('../../workers/temporal/connection.ts');
      await (await connect(cluster.connection, cluster.namespace, 0)).close();
      return `${cluster.connection.address ?? ''} serves the namespace ${cluster.namespace}`;
    },
    token: async () => ((await givenToken()) ?? (await keptToken()))?.source ?? 'none yet; the first start makes one',
    async server() {
      const client = await runningServer(options);
      if (!client) return 'not running';
      await client.ready();
      const { member, role } = await client.me();
      return `${client.url} is ready, and knows you as ${member} (${role})`;
    },
    async tools() {
      const { items, unavailable } = await withChecker(options, (checker) => checker.tools());
      if (unavailable.length > 0) throw new Error(unavailable.map(({ error }) => error).join(' '));
      return `${items.length} tools, of which ${items.filter(({ gate }) => gate === 'ask').length} ask`;
    },
    async logins() {
      const client = await runningServer(options);
      if (!client || (await client.me()).role !== 'admin') return 'not checked: it takes a server, and an admin';
      const { items } = await client.mcpLogins.list();
      const failures = items.flatMap(({ status, detail }) =>
        status === 'failed' || status === 'suspended' ? (detail ?? []) : [],
      );
      if (failures.length > 0) throw new Error(failures.join(' '));
      return `MCP servers logged in to: ${items.filter(({ status }) => status === 'logged_in').length}`;
    },
  };
}

async function channelChecks(options: GlobalOptions): Promise<Checks> {
  const { config, redact } = (await loadConfig(placesOf(options)).catch(() => undefined)) ?? {};
  const adapters = config ? await openAdapters(config, config.public_url ?? '') : {};
  const check = (adapter: Adapter) => () =>
    adapter.check().catch((error: unknown) => Promise.reject(new Error(redact?.(messageOf(error)))));
  return Object.fromEntries(Object.entries(adapters).map(([platform, adapter]) => [platform, check(adapter)]));
}

export async function doctor(options: GlobalOptions): Promise<number> {
  const checks: { name: string; ok: boolean; detail: string }[] = [];
  for (const [name, check] of Object.entries({ ...checksFor(options), ...(await channelChecks(options)) })) {
    try {
      checks.push({ name, ok: true, detail: await check() });
    } catch (error) {
      checks.push({ name, ok: false, detail: faultOf(error).detail });
    }
  }
  const ok = checks.every((check) => check.ok);
  print(options, { ok, checks }, () =>
    table(
      ['CHECK', 'RESULT', ''],
      checks.map(({ name, ok, detail }) => [name, ok ? 'ok' : 'FAILED', detail]),
    ),
  );
  return ok ? 0 : 1;
}
