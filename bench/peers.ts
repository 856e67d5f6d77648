import { inParallel, median, sampled, timed } from './measure.ts';
import { SYSTEMS } from './peers/systems.ts';
import { gatedRun, openOutsideWorld } from './peers/workload.ts';

const READS = (process.env.READS ?? '5 40').split(' ').map(Number);
const RUNS = Number(process.env.RUNS ?? 400);
const ROUNDS = Number(process.env.ROUNDS ?? 3);

async function measure(system, world, reads: number, runs: number) {
  const oneRun = () => gatedRun(system, world, reads);
  await inParallel(runs / 2, 8, oneRun);
  const alone = await sampled(Math.min(41, runs / 4), oneRun);
  const before = { ...world.counts };
  const took = await timed(() => inParallel(runs, 32, oneRun));
  if (world.counts.write - before.write !== runs || world.counts.read - before.read < runs * reads)
    throw new Error('Some work was skipped or repeated.');
  return {
    'runs/s': (runs / took) * 1000,
    'to card, ms': median(alone.map(({ toCard }) => toCard)),
    'to write, ms': median(alone.map(({ toWrite }) => toWrite)),
  };
}

/** The systems take turns for several rounds, so that a machine whose speed drifts favours none of them. */
export async function peers(names: string[]) {
  const world = await openOutsideWorld();
  const results = {};
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of names.length > 0 ? names : ['tollgate', 'floor', 'textbook']) {
      const system = await SYSTEMS[name](world, READS);
      try {
        for (const reads of READS)
          (results[`${name}, ${reads} reads`] ??= []).push(
            await measure(system, world, reads, system.isSlow ? 64 : RUNS),
          );
      } finally {
        await system.stop();
      }
    }
  }
  const medians = (rounds: object[]) =>
    Object.fromEntries(Object.keys(rounds[0]).map((key) => [key, median(rounds.map((round) => round[key]))]));
  return Object.fromEntries(Object.entries<object[]>(results).map(([label, rounds]) => [label, medians(rounds)]));
}
