import { z } from 'zod';

export const TenantKey = z.string().regex(/^[a-z\d][a-z\d-]{0,49}$/, {
  error: 'This becomes part of URLs, so use lower-case letters, digits and "-".',
});

export const SHORTEST_PUBLIC_TOKEN = 16;

/** A further tenant on this server. */
export const HostedTenant = z.strictObject({
  config: z.string().min(1).describe('Its own tollgate.yaml'),
  admin_token: z
    .string()
    .trim()
    .regex(/^[!-~]*$/, { error: 'A token is ASCII, without spaces.' })
    .min(SHORTEST_PUBLIC_TOKEN)
    .describe('The token of its own `admin`'),
  signing_key_file: z.string().min(1).optional().describe('For its receipts. Default: one made in the data folder'),
});
export type HostedTenant = z.infer<typeof HostedTenant>;
