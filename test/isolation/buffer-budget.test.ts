import * as fc from 'fast-check';
import { BufferBudget, Lease } from '../../tools/buffer-budget.ts';

const MB = 2 ** 20;
const LIMITS = { total_bytes: 8 * MB, group_bytes: 3 * MB };
const MAX_CHUNKS = 4;

it('completes every reader, and holds at most the limit plus one body for each tenant', async () => {
  const reader = fc.record({ group: fc.nat(5), chunkCount: fc.integer({ min: 1, max: MAX_CHUNKS }) });
  const property = fc.property(
    fc.scheduler(),
    fc.array(reader, { maxLength: 30, size: 'max' }),
    async (scheduler, readers) => {
      const budget = new BufferBudget(LIMITS);
      let [heldBytes, peakBytes] = [0, 0];
      const reads = readers.map(async ({ group, chunkCount }) => {
        const lease = new Lease(budget, { tenant_id: `tenant-${group % 2}`, group_id: `run-${group}` });
        for (let index = 0; index < chunkCount; index++) {
          await lease.reserve(MB);
          peakBytes = Math.max(peakBytes, (heldBytes += MB));
          await scheduler.schedule(Promise.resolve());
        }
        heldBytes -= chunkCount * MB;
        lease.release();
      });
      await scheduler.waitFor(Promise.all(reads));
      expect(peakBytes).toBeLessThanOrEqual(LIMITS.total_bytes + 2 * MAX_CHUNKS * MB);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

it('makes neither a small body nor another tenant wait for a tenant that has filled it', () => {
  const budget = new BufferBudget(LIMITS);
  const reserve = (tenant_id: string, group_id: string, bytes: number) =>
    new Lease(budget, { tenant_id, group_id }).reserve(bytes);
  expect(reserve('a', 'first', 9 * MB)).toBeUndefined();
  expect(reserve('a', 'second', MB)).toBeInstanceOf(Promise);
  expect(reserve('a', 'second', 1000)).toBeUndefined();
  expect(reserve('b', 'third', 7 * MB)).toBeUndefined();
});
