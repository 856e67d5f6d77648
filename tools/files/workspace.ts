import { lstat, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { Refusal } from '../../core/errors.ts';

export function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Where a path really leads, through any links, whether or not its last parts exist yet. */
export async function realLocation(path: string): Promise<string> {
  const real = await realpath(path).catch(() => undefined);
  if (real) return real;
  // Writing to a link whose target is missing would create that target, wherever it is.
  const isBrokenLink = (await lstat(path).catch(() => undefined))?.isSymbolicLink();
  if (isBrokenLink) throw new Refusal('invalid', `"${basename(path)}" is a link that leads nowhere.`);
  return join(await realLocation(dirname(path)), basename(path));
}

export async function locateInside(root: string, path: string): Promise<string> {
  if (isAbsolute(path) || path.includes('\0') || path.split(/[/\\]/).includes('..')) {
    throw new Refusal('invalid', `The path "${path}" must be relative to the workspace, with no "..".`);
  }
  const location = await realLocation(join(root, path.replaceAll('\\', '/')));
  if (!contains(await realLocation(root), location))
    throw new Refusal('invalid', `The path "${path}" leads out of the workspace.`);
  return location;
}
