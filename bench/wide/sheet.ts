import { sampled, timed } from '../measure.ts';

/** One way to do a thing. With `prepare`, each sample is first given something to work on, off the clock. */
export type Ways<Given = any> = Record<string, (given: Given) => unknown>;

interface Options {
  samples?: number;
  prepare?: (way: string) => unknown;
}

/** A command starts a process, which takes as long as many requests. */
const SLOW_WAYS = ['CLI', 'hook'];

const middle = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];
const shown = (value: number) =>
  Number.isFinite(value) ? value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 }) : '';

/** A table with a row for each feature and way, and a column for each size. */
export class Sheet {
  readonly #sizes: string[] = [];
  readonly #rows = new Map<string, { ms: number; cpu: number }[]>();

  /** `cpu` gives NaN where the figure is unknown, or would mean nothing. */
  constructor(public cpu: () => number) {}

  /** What is timed from now on goes in a new column. */
  at(size: string): void {
    this.#sizes.push(size);
  }

  /** Keeps the median of each way. Given more than one sample, it first takes one to warm up. */
  async time(feature: string, ways: Ways, { samples = 9, prepare }: Options = {}): Promise<void> {
    for (const [way, work] of Object.entries(ways)) {
      const isSlow = SLOW_WAYS.includes(way);
      const warmUp = samples > 1 && !isSlow ? 1 : 0;
      const taken = await sampled(warmUp + (isSlow ? Math.min(samples, 3) : samples), async () => {
        const given = await prepare?.(way);
        const before = this.cpu();
        return { ms: await timed(() => work(given)), cpu: this.cpu() - before };
      });
      const [ms, cpu] = (['ms', 'cpu'] as const).map((key) => middle(taken.slice(warmUp).map((one) => one[key])));
      const label = `${feature} | ${way}`;
      this.#rows.set(label, [...(this.#rows.get(label) ?? []), { ms, cpu }]);
    }
  }

  toString(): string {
    const [before, last] = this.#sizes.slice(-2);
    const head = [...this.#sizes.map((size) => `${size}, ms`), `Ratio, ${last} to ${before}`, 'Server’s CPU, ms'];
    const rows = [...this.#rows].map(([label, cells]) => {
      const ratio = cells.at(-1).ms / cells.at(-2).ms;
      const cpu = cells.map(({ cpu }) => shown(cpu)).filter(Boolean);
      return [label, ...cells.map(({ ms }) => shown(ms)), shown(ratio), cpu.join(' → ')];
    });
    const lines = [['Feature | Through', ...head], ['--- | ---', ...head.map(() => '--:')], ...rows];
    return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
  }
}
