import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseConfig } from '../../core/config/parse.ts';
import { addEncodings, hideSecrets, secretsIn } from '../../core/config/secrets.ts';
import { knowledgeSources } from '../../services/knowledge/sources.ts';
import type { Rulebook, Tenant } from '../../services/tenant.ts';
import { Catalogue } from '../../tools/catalogue.ts';
import type { ServerParts } from '../../tools/catalogue.ts';
import { aboutFile } from './documents.ts';
import type { Places } from './places.ts';
import { hideInLogs, scrub } from '../telemetry/secrets.ts';
import { requireSeparateWorkspaces } from './workspaces.ts';
import type { Site } from './workspaces.ts';

function needsServer(): never {
  throw new Error('Only a running server can do this.');
}
const NO_SERVER: ServerParts & { tenant: () => Tenant } = {
  queueNote: needsServer,
  temporal: needsServer,
  tenant: needsServer,
  logOutput: (_source, text) => void process.stderr.write(`${scrub(text)}\n`),
};

export async function loadConfig({ config_file, config_was_named }: Places): Promise<Omit<Rulebook, 'tools'>> {
  const { config, secrets } =
    config_was_named || existsSync(config_file)
      ? await aboutFile(config_file, (text) => parseConfig(text, process.env))
      : parseConfig('', {});
  const configSecrets = secretsIn(config, secrets);
  hideInLogs(configSecrets);
  const hidden = addEncodings(configSecrets);
  return { config, redact: (text) => hideSecrets(text, hidden) };
}

/** Reads the config and opens its tools. Close `tools` when done. */
export async function openRulebook(places: Places): Promise<Rulebook> {
  const site = { ...places, ...(await loadConfig(places)) };
  await requireSeparateWorkspaces([site]);
  return { config: site.config, redact: site.redact, tools: await openTools(site, NO_SERVER) };
}

export const openTools = ({ config, config_file }: Site, server: typeof NO_SERVER): Promise<Catalogue> =>
  Catalogue.open(config, dirname(config_file), server, knowledgeSources(server.tenant));
