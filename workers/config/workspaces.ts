import { dirname, resolve } from 'node:path';
import type { Config } from '../../core/config/schema.ts';
import { Refusal } from '../../core/errors.ts';
import { sealingFiles } from '../../core/sealing/settings.ts';
import { contains, realLocation } from '../../tools/files/workspace.ts';
import { setting, USER_FOLDERS } from './places.ts';
import type { Places } from './places.ts';

/** A tenant's config, and where it came from. */
export interface Site extends Places {
  config: Config;
}

export const workspaceOf = ({ config_file, config }: Site): string => resolve(dirname(config_file), config.files.root);

function guardedBy({ config_file, data_dir, config }: Site): string[] {
  const named = [
    ...sealingFiles(config.sealing),
    ...Object.values(config.functions).map((source: { module?: string }) => source.module),
    ...Object.values(config.tenants).flatMap((hosted) => [hosted.config, hosted.signing_key_file]),
  ];
  return [config_file, data_dir, ...named.flatMap((file) => (file ? resolve(dirname(config_file), file) : []))];
}

/** Otherwise a free `file.read` could fetch secrets or another tenant's files, and one write could change the rules. */
export async function requireSeparateWorkspaces(sites: Site[]): Promise<void> {
  const keyFiles = ['TOLLGATE_API_TOKEN_FILE', 'TOLLGATE_SIGNING_KEY_FILE'].flatMap((name) => setting(name) ?? []);
  const locate = (paths: string[]) =>
    Promise.all(paths.map(async (path) => ({ path, at: await realLocation(resolve(path)) })));
  const guarded = await locate([USER_FOLDERS.config, ...keyFiles, ...sites.flatMap(guardedBy)]);
  const roots = await locate(sites.map(workspaceOf));
  for (const root of roots) {
    const inside = [...guarded, ...roots].find((other) => other !== root && contains(root.at, other.at));
    if (!inside) continue;
    const what = roots.includes(inside) ? `another tenant’s, ${inside.path}` : inside.path;
    throw new Refusal('invalid', `files.root (${root.at}) may not contain ${what}. Give it a folder of its own.`);
  }
}
