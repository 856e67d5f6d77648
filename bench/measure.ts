import { readFileSync } from 'node:fs';

export const median = (values: number[]) => Number(values.toSorted((a, b) => a - b)[values.length >> 1].toFixed(1));

/** How many milliseconds the work took. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function sampled<T>(count: number, take: (n: number) => Promise<T>): Promise<T[]> {
  const samples = [];
  for (let n = 0; n < count; n++) samples.push(await take(n));
  return samples;
}

/** Does `count` pieces of work, `width` at a time. */
export async function inParallel(count: number, width: number, work: (n: number) => Promise<unknown>): Promise<void> {
  let taken = 0;
  const lane = async () => {
    while (taken < count) await work(taken++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}

/** The processor time of a process or thread. `path` is its directory in /proc. */
export function readCpuMs(path: string | number): number {
  const [user, system] = readFileSync(`/proc/${path}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}
