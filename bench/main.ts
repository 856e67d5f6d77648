// usage: npm run bench -- [SUITE [arguments]]. docs/performance.md describes the suites.
import { ensureTemporal } from '../dist/workers/temporal/binary.js';

/** Each suite, by the file that exports it. Only the one that runs is loaded. */
const SUITES = {
  ...{
    peers: 'peers',
    chat: 'chat',
    wide: 'wide',
    cost: 'cost',
    fairness: 'fairness',
    footprint: 'footprint',
    gate: 'gate',
    hops: 'goals',
    parked: 'goals',
    sealing: 'sealing',
    events: 'events',
    stalls: 'stalls',
    buffers: 'buffers',
  },
  ...{ orchestrations: 'orchestrations', memory: 'memory', grounding: 'grounding', panel: 'panel', studio: 'studio' },
};
const [name, ...rest] = process.argv.slice(2);
if (name && !(name in SUITES)) throw new Error(`Choose one of: ${Object.keys(SUITES).join(', ')}.`);

process.env.TOLLGATE_TEMPORAL_BIN = await ensureTemporal(console.log);
for (const suite of name ? [name] : Object.keys(SUITES)) {
  console.log(`\n${suite}`);
  const table = await (await import(`./${SUITES[suite]}.ts`))[suite](rest);
  if (table) console.table(table);
}
process.exit();
