import { parseArgs } from 'node:util';
import { ensureTemporal } from '../../workers/temporal/binary.ts';
import type { HistoryEntry } from './history.ts';
import { findViolations, formatViolation } from './oracle.ts';
import { countEntries, runSequence } from './sequence.ts';

const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, count: { type: 'string', default: '3000' } },
});
const [seed, count] = [Number(values.seed), Number(values.count)];
if (![seed, count].every(Number.isInteger) || count < 1) {
  console.error('--seed and --count take integers, and --count is at least 1.');
  process.exit(2);
}

process.env.TOLLGATE_TEMPORAL_BIN = await ensureTemporal(console.log);
const history: HistoryEntry[] = [];
await runSequence(seed, count, history).catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});

const counts = Object.entries(countEntries(history)).map(([kind, entryCount]) => `${kind}: ${entryCount}`);
console.log(`Seed ${seed}, ${count} commands, ${Math.round(process.uptime())} s\n${counts.join(', ')}`);
const violations = findViolations(history);
for (const [code, group] of Map.groupBy(violations, (violation) => violation.code)) {
  const [shortest] = group.map((violation) => formatViolation(history, violation)).sort((a, b) => a.length - b.length);
  console.log(`\nFAILED  ${code} (${group.length}). The shortest history:\n${shortest}`);
}
if (violations.length > 0) process.exitCode = 1;
else console.log('No violations.');
