import { z } from 'zod';

const Name = z.string().regex(/^(\*\.)?([\w-]+\.)*[a-z][\w-]*$/i);

export const EgressSettings = z.strictObject({
  private: z
    .array(
      z.union([z.cidrv4(), z.cidrv6(), z.ipv4(), z.ipv6(), Name], {
        error: 'Write a name, an address or a range, with no port, such as "*.corp.example.com" or 10.0.0.0/8.',
      }),
    )
    .default([])
    .describe('Names that may resolve to private addresses, and private addresses that any name may resolve to'),
});
export type EgressSettings = z.infer<typeof EgressSettings>;
