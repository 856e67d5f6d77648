import { z } from 'zod';

export const Sweep = z
  .object({
    events: z.int(),
    snapshots: z.int(),
    runs: z.int().describe('Not counting those that went with their goal'),
    goals: z.int(),
    approvals: z.int().describe('Those that belonged to no run or goal'),
    grants: z.int(),
    notes: z.int(),
    idempotency_keys: z.int(),
  })
  .meta({ id: 'Sweep', description: 'How many of each a sweep removed' });
export type Sweep = z.infer<typeof Sweep>;
