import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** False for a zombie too: a container's first process may never reap orphans. */
export const isRunning = (pid: number): boolean =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());

/** The memory of a process and its descendants that Linux cannot reclaim, which is what a container's limit kills for. */
export function measureTreeMemory(pid: number, excludedCommand: RegExp): number {
  try {
    if (excludedCommand.test(readFileSync(`/proc/${pid}/cmdline`, 'utf8'))) return 0;
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    const ownBytes = 1024 * Number(/^RssAnon:\s+(\d+)/m.exec(status)?.[1] ?? 0);
    return children.reduce((bytes, child) => bytes + measureTreeMemory(Number(child), excludedCommand), ownBytes);
  } catch {
    // It has exited.
    return 0;
  }
}
