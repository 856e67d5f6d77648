import { setTimeout as sleep } from 'node:timers/promises';
import type { Bank } from './bank.ts';
import type { Cluster, Supervised } from './cluster.ts';
import { dice } from './dice.ts';
import type { Dice } from './dice.ts';
import { isCommit } from './proxy.ts';
import type { Link } from './proxy.ts';

export type Scene = Cluster & { bank: Bank; toBank: Link };

/** Does its harm for about `ms`, and undoes it. */
type Harm<Target> = (target: Target, ms: number, luck: Dice) => Promise<unknown>;

export interface Fault {
  /** It strikes just before the case of this number starts. */
  at: number;
  kind: string;
  /** Two faults on one target never overlap. */
  target: string;
  ms: number;
  strike: () => Promise<unknown>;
}

const CASES_PER_FAULT = 50;

const lasting =
  <Target>(begin: (target: Target, luck: Dice) => unknown, end: (target: Target) => unknown): Harm<Target> =>
  async (target, ms, luck) => {
    await begin(target, luck);
    await sleep(ms);
    await end(target);
  };
const up = (link: Link) => link.up();

function kindsOf({ apis, workers, temporal, postgres, bank, toBank }: Scene) {
  const on = <Target>(targets: Record<string, Target>, harm: Harm<Target>) => ({ targets, harm });
  const named = <One extends Supervised>(some: One[]) => Object.fromEntries(some.map((one) => [one.name, one]));
  const links = (some: typeof apis, to: 'database' | 'temporal') =>
    Object.fromEntries(some.map(({ name, links }) => [name, links[to]]));
  const all = [...apis, ...workers];

  const kill = lasting<Supervised>(
    (one) => bank.midPayment(() => one.kill()),
    (one) => one.start(),
  );
  const freeze = lasting<Supervised>(
    (one) => one.signal('SIGSTOP'),
    (one) => one.signal('SIGCONT'),
  );
  const crash = lasting(() => bank.midPayment(postgres.crash), postgres.start);
  const cut = lasting<Link>((link) => bank.midPayment(() => link.down()), up);
  const stall = lasting<Link>((link) => link.stall(), up);
  const lose = (isMeant: (chunk: Buffer) => boolean) =>
    lasting<Link>(async (link, { chance }) => {
      // Its time runs from the first answer that it loses, so that it does not pass in a lull.
      let lost = 0;
      link.losesAnswerTo = (chunk) => isMeant(chunk) && (lost === 0 || chance(0.3)) && ++lost > 0;
      for (let looks = 0; looks < 100 && !lost; looks++) await sleep(50);
    }, up);

  return {
    'kill an API process': on(named(apis), kill),
    'kill a worker': on(named(workers), kill),
    'freeze a process': on(named(all), freeze),
    'restart PostgreSQL': on({ postgres }, crash),
    'restart Temporal': on({ temporal }, kill),
    'cut an API process from PostgreSQL': on(links(apis, 'database'), cut),
    'cut a worker from PostgreSQL': on(links(workers, 'database'), cut),
    'stall a link to PostgreSQL': on(links(all, 'database'), stall),
    'lose the answers to an API process’s commits': on(links(apis, 'database'), lose(isCommit)),
    'lose the answers to a worker’s commits': on(links(workers, 'database'), lose(isCommit)),
    'cut an API process from Temporal': on(links(apis, 'temporal'), cut),
    'cut a worker from Temporal': on(links(workers, 'temporal'), cut),
    'cut the link to the outside service': on({ bank: toBank }, cut),
    'lose the outside service’s answers': on(
      { bank: toBank },
      lose((chunk) => chunk.includes('POST ')),
    ),
  };
}

/**
 * Rounds of every kind of fault, shuffled and spread over the cases. The first round's are brief. Some later ones
 * outlast Tollgate's own time limits, so that a process which is only cut off is taken for dead, and then returns.
 */
export function scheduleFaults(scene: Scene, seed: number, count: number, rounds?: number): Fault[] {
  const kinds = Object.entries(kindsOf(scene));
  rounds ??= Math.ceil(count / CASES_PER_FAULT / kinds.length);
  const drawn = Array.from({ length: rounds }, (_, round) => dice(seed, 'round', round).shuffle(kinds)).flat();
  return drawn.map(([kind, { targets, harm }], n) => {
    const luck = dice(seed, 'fault', n);
    const target = luck.pick(Object.keys(targets));
    const ms = n >= kinds.length && luck.chance(0.2) ? luck.between(6000, 20_000) : luck.between(300, 2000);
    const at = Math.floor(((n + 1) * count) / (drawn.length + 1));
    return { at, kind, target, ms, strike: () => (harm as Harm<unknown>)(targets[target], ms, luck) };
  });
}
