import { LRUCache } from 'lru-cache';
import { dirname } from 'node:path';
import type { Logger } from 'pino';
import { platformsOf } from '../core/chat/routing.ts';
import { fullName } from '../core/names.ts';
import { InFlightCallRegistry } from '../services/calls/registry.ts';
import { announceInChat } from '../services/chat/announce.ts';
import { queueNote } from '../services/chat/posts.ts';
import { followForConversations } from '../services/conversations/follow.ts';
import { followGoalRuns } from '../services/goals/status.ts';
import { Semantic } from '../services/memory/semantic.ts';
import type { Tenant } from '../services/tenant.ts';
import { followForTriggers } from '../services/triggers/follow.ts';
import type { Backend } from '../store/backend.ts';
import type { TemporalPort } from '../tools/temporal.ts';
import { loadSigner } from './storage/data-folder.ts';
import { setting, USER_FOLDERS } from './config/places.ts';
import { openTools } from './config/rulebook.ts';
import { openStore } from './storage/sealing.ts';
import type { OnStop } from './shutdown.ts';
import type { TenantSite } from './config/sites.ts';
import { workspaceOf } from './config/workspaces.ts';

/** What the tenants of one process share. */
export interface Shared {
  backend: Backend;
  temporal: TemporalPort;
  /** Where others reach the server. */
  public_url: string;
  log: Logger;
  onStop: OnStop;
}

export async function openTenant(site: TenantSite, shared: Shared): Promise<Tenant> {
  const { config, redact, key, config_file } = site;
  const { backend, temporal, onStop } = shared;
  const log = shared.log.child({ tenant: fullName(config.tenant) });
  const tools = await openTools(site, {
    queueNote: (note) => queueNote(tenant, note),
    temporal,
    tenant: () => tenant,
    logOutput: (source, output) => void log.info({ source, output }, 'A functions module wrote output'),
  });
  onStop(() => tools.close());
  const signer = loadSigner(site.data_dir, site.signing_key_file);
  const store = await openStore(backend, signer, { config, folder: dirname(config_file), log, onStop });
  store.followers.push(followGoalRuns, followForTriggers, (tx) => followForConversations(tenant, tx));
  if (platformsOf(config.channels).length > 0) store.followers.push((tx) => announceInChat(config, tx));
  const tenant: Tenant = {
    config,
    tools,
    redact,
    store,
    workspace: workspaceOf(site),
    log,
    temporal,
    public_url: config.public_url ?? shared.public_url + (key === undefined ? '' : `/t/${key}`),
    calls: new InFlightCallRegistry(store, log),
    compiled: new LRUCache({ max: 500 }),
  };
  tenant.semantic = await Semantic.open(tenant, {
    config_folder: dirname(config_file),
    cache: USER_FOLDERS.cache,
    hub: setting('HF_ENDPOINT'),
  });
  onStop(() => tenant.semantic?.close());
  return tenant;
}
