import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';

export interface Places {
  config_file: string;
  /** The default config may be absent; one that was asked for may not. */
  config_was_named: boolean;
  data_dir: string;
}

/** This user's folders for the kept token and the Temporal binary. */
export const USER_FOLDERS = envPaths('tollgate', { suffix: '' });

/** An empty variable counts as unset. */
export const setting = (name: string): string | undefined => [process.env[name]].find(Boolean);

export function placesOf({
  config = setting('TOLLGATE_CONFIG'),
  dataDir = setting('TOLLGATE_DATA_DIR'),
}: {
  config?: string;
  dataDir?: string;
}): Places {
  const config_file = resolve(
    config ?? (!existsSync('tollgate.yaml') && existsSync('tollgate.yml') ? 'tollgate.yml' : 'tollgate.yaml'),
  );
  return {
    config_file,
    config_was_named: config !== undefined,
    data_dir: resolve(dataDir ?? join(dirname(config_file), '.tollgate')),
  };
}

/** What a running server leaves in its data folder, for the CLI and for whoever meets its lock. */
export interface ServerNote {
  url: string;
  pid: number;
  host: string;
  started_at: string;
}

export const serverNoteFile = (data_dir: string): string => join(data_dir, 'server.json');

export function readServerNote(data_dir: string): ServerNote | undefined {
  const file = serverNoteFile(data_dir);
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as ServerNote) : undefined;
}
