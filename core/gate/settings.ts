import { z } from 'zod';
import { Duration, milliseconds } from '../time.ts';

const UpToADay = Duration.refine((text) => milliseconds(text) <= 86_400_000, { error: 'This is a day at most.' });

export const GateSettings = z.strictObject({
  claim_within: UpToADay.default('15m').describe('How long an outcome waits for the agent. Then an approval lapses'),
  refuse_for: UpToADay.default('1m').describe('How long a rejected call is refused again with no new card'),
  max_pending: z.int().min(1).max(10_000).default(100).describe('Unfinished calls that one member may have'),
  hold: UpToADay.default('25s').describe('How long the gateway holds a call before it answers "pending"'),
  call_timeout: UpToADay.default('10m').describe('How long a call that the gateway makes may take'),
  hosts: z.array(z.string().toLowerCase()).default([]).describe('Domain names of /mcp besides that of `public_url`'),
});
export type GateSettings = z.infer<typeof GateSettings>;
