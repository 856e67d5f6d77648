import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

interface ProcessEntry {
  pid: number;
  parent_pid: number;
  /** With `pid`, it identifies the process, since pids are reused. */
  started_at: string;
}

async function readProcEntry(pid: string): Promise<ProcessEntry[]> {
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => undefined);
  if (!stat) return [];
  // Field 2 is the command, which may contain spaces and parentheses. Fields 4 and 22 are ppid and starttime.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return [{ pid: Number(pid), parent_pid: Number(fields[1]), started_at: fields[19] ?? '' }];
}

/** Libraries for this run `ps` on Linux too, which slim container images lack. */
async function listProcesses(): Promise<ProcessEntry[]> {
  if (process.platform === 'linux') {
    const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
    return (await Array.fromAsync(pids, readProcEntry)).flat();
  }
  const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,lstart=']);
  return [...stdout.matchAll(/^\s*(\d+)\s+(\d+)\s+(.*)$/gm)].map(([, pid, parent_pid, started_at = '']) => ({
    pid: Number(pid),
    parent_pid: Number(parent_pid),
    started_at,
  }));
}

/**
 * Calls `stop`, which ends the process `pid`, and then kills those of its descendants that are still running. They are
 * listed first, because an orphan gets a new parent. Where processes cannot be listed, only `stop` is called.
 */
export async function stopWithDescendants(pid: number, stop: () => Promise<unknown>): Promise<void> {
  const children = Map.groupBy(await listProcesses().catch(() => []), ({ parent_pid }) => parent_pid);
  const descendants = new Set(children.get(pid));
  for (const descendant of descendants) for (const child of children.get(descendant.pid) ?? []) descendants.add(child);
  await stop();
  if (descendants.size === 0) return;

  const startTimes = new Map((await listProcesses().catch(() => [])).map((entry) => [entry.pid, entry.started_at]));
  for (const descendant of descendants) {
    try {
      if (startTimes.get(descendant.pid) === descendant.started_at) process.kill(descendant.pid, 'SIGKILL');
    } catch {
      // It has exited, or belongs to another user.
    }
  }
}
