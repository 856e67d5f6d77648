import { startMemoryScenarios } from '../test/isolation/memory-scenarios.ts';

/** The peak memory of a server and its child processes under each input, each on a fresh server. Linux only. */
export async function buffers(filters: string[]) {
  const { names, stop } = await startMemoryScenarios();
  await stop();
  const table = {};
  for (const name of names) {
    if (filters.length > 0 && !filters.some((filter) => name.includes(filter))) continue;
    const scenarios = await startMemoryScenarios();
    const startedAt = performance.now();
    const { outcome, peak_mb } = await scenarios.runUnderCap(name, 4000);
    const seconds = Number(((performance.now() - startedAt) / 1000).toFixed(1));
    await scenarios.stop();
    table[name] = { 'peak MB': peak_mb, seconds, outcome: outcome.slice(0, 110) };
    console.error(`${name}: ${JSON.stringify(table[name])}`);
  }
  return table;
}
