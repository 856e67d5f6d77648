import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../../core/errors.ts';
import { fullName } from '../../core/names.ts';
import type { Rulebook } from '../../services/tenant.ts';
import { setting } from './places.ts';
import type { Places } from './places.ts';
import { loadConfig } from './rulebook.ts';
import { hideInLogs } from '../telemetry/secrets.ts';
import { requireSeparateWorkspaces } from './workspaces.ts';
import type { Site } from './workspaces.ts';

/** All that the files say of one tenant. */
export interface TenantSite extends Site, Pick<Rulebook, 'redact'> {
  key?: string;
  admin_token?: string;
  signing_key_file?: string;
}

/** The server's own tenant, and then those that its config hosts. */
export async function loadSites(places: Places, admin_token?: string): Promise<[TenantSite, ...TenantSite[]]> {
  const signing_key_file = setting('TOLLGATE_SIGNING_KEY_FILE');
  const home = { ...places, ...(await loadConfig(places)), admin_token, signing_key_file };
  const sites: [TenantSite, ...TenantSite[]] = [home];
  const near = (file: string): string => resolve(dirname(places.config_file), file);

  for (const [key, hosted] of Object.entries(home.config.tenants)) {
    const own = {
      config_file: near(hosted.config),
      config_was_named: true,
      data_dir: join(places.data_dir, 'tenants', key),
    };
    const site = {
      ...own,
      ...(await loadConfig(own)),
      key,
      admin_token: hosted.admin_token,
      signing_key_file: hosted.signing_key_file && near(hosted.signing_key_file),
    };
    requireDistinct(site, sites);
    sites.push(site);
  }
  hideInLogs(sites.flatMap((site) => site.admin_token ?? []));
  await requireSeparateWorkspaces(sites);
  return sites;
}

function requireDistinct(site: TenantSite, earlier: TenantSite[]): void {
  const refuse = (message: string): never => {
    throw new Refusal('invalid', `The tenant ${site.key ?? ''} (${site.config_file}) ${message}.`);
  };
  const nameOf = ({ config }: Site): string => fullName(config.tenant);
  if (Object.keys(site.config.tenants).length > 0) refuse('has `tenants`, which only the server’s own config may have');
  for (const other of earlier) {
    if (nameOf(other) === nameOf(site))
      refuse(`is ${nameOf(site)}, and so is ${other.config_file}. Give each a \`tenant\` of its own`);
    if (other.admin_token === site.admin_token) refuse(`has the admin token of ${other.config_file}. Give it its own`);
  }
}
