import type { Tollgate } from '../sdk/typescript/client.ts';
import type { Rulebook } from '../services/tenant.ts';
import { placesOf } from '../workers/config/places.ts';
import { runningServer } from './connection.ts';
import type { GlobalOptions } from './output.ts';

/** The running server's answer is the one that counts. With no server, or with --config, the same services run here. */
export async function onServerOrHere<T>(
  options: GlobalOptions,
  onServer: (server: Tollgate) => Promise<T>,
  here: (rulebook: Rulebook) => Promise<T>,
): Promise<T> {
  const server = options.config === undefined || options.url ? await runningServer(options) : undefined;
  if (server) return onServer(server);
  const rulebook = await (await import('../workers/config/rulebook.ts')).openRulebook(placesOf(options));
  return here(rulebook).finally(() => rulebook.tools.close());
}
