import { startPostgres } from '../scripts/postgres.js';
import { STORES } from './stores.ts';
import { chores } from './wide/chores.ts';
import { rules, subscribers } from './wide/crowds.ts';
import { history } from './wide/history.ts';
import { openScene } from './wide/scene.ts';
import { Sheet } from './wide/sheet.ts';
import { loops, results, steps } from './wide/work.ts';

// `history` fills the store, so it comes after those that should find it nearly empty.
const PARTS = { steps, loops, results, rules, subscribers, history, chores };

/** Each feature through each interface, small and large. Takes a store, and a pattern for the names of parts. */
export async function wide(args: string[]): Promise<void> {
  const kinds = STORES.filter((kind) => args.includes(kind));
  const filter = new RegExp(args.find((arg) => !STORES.includes(arg)) ?? '');
  const parts = Object.entries(PARTS).filter(([name]) => filter.test(name));
  if (parts.length === 0) throw new Error(`Choose from: ${Object.keys(PARTS).join(', ')}.`);
  for (const kind of kinds.length > 0 ? kinds : STORES) {
    const postgres = kind === 'postgres' ? await startPostgres() : undefined;
    try {
      const scene = await openScene(postgres?.url);
      try {
        for (const [name, part] of parts) {
          const [sheet, start] = [new Sheet(scene.cpu), Date.now()];
          const note = await part(scene, sheet);
          console.log(
            `\n### ${kind}: ${name} (took ${Math.round((Date.now() - start) / 1000)} s)\n\n${note}\n\n${sheet}`,
          );
        }
      } finally {
        await scene.close();
      }
    } finally {
      postgres?.remove();
    }
  }
}
