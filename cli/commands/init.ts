import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { packageFile } from '../../workers/package.ts';
import { commandLine } from '../connection.ts';
import { print } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

export const EXAMPLE = 'automations/digest.yaml';

/** Never overwrites. Gives the files that it made and those that were there. */
export function writeStarter(folder: string): { created: string[]; kept: string[] } {
  const source = packageFile('examples/starter');
  const files = readdirSync(source, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(source, join(entry.parentPath, entry.name)))
    .sort();
  const kept = files.filter((file) => existsSync(join(folder, file)));
  cpSync(source, folder, { recursive: true, force: false });
  return { created: files.filter((file) => !kept.includes(file)), kept };
}

export function init(options: GlobalOptions, folder = '.'): void {
  const { created, kept } = writeStarter(folder);
  print(options, { created, kept }, () => [
    ...created.map((file) => `created  ${join(folder, file)}`),
    ...kept.map((file) => `kept     ${join(folder, file)}`),
    '',
    `Next${folder === '.' ? '' : `, in ${folder}`}: ${commandLine({}, `run ${EXAMPLE}`)}`,
  ]);
}
