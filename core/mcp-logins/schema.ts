import { z } from 'zod';
import { isConfidential } from '../network.ts';
import { Timestamp } from '../time.ts';

export const McpLogin = z
  .object({
    server: z.string(),
    status: z.enum(['logged_in', 'logged_out', 'failed', 'suspended']),
    detail: z.string().nullable().describe('Why a login no longer holds, and what to do'),
    scope: z.string().nullable(),
    logged_in_by: z.string().nullable().describe('Null when Tollgate logged in by itself, with client credentials'),
    logged_in_at: Timestamp.nullable(),
    expires_at: Timestamp.nullable().describe('Of the present access token, which is renewed when it is next needed'),
  })
  .meta({ id: 'McpLogin' });
export type McpLogin = z.infer<typeof McpLogin>;

export const NewMcpLogin = z.strictObject({
  redirect_uri: z
    .url()
    .max(2000)
    .refine(isConfidential, { error: 'Expected an https:// URL, or an http:// one on loopback.' })
    .describe('Where the browser is sent afterwards. The caller listens there'),
});

export const StartedMcpLogin = z
  .object({
    authorization_url: z.string().nullable().describe('For a person to open. Null if the login needed nobody'),
    expires_at: Timestamp.nullable(),
  })
  .meta({ id: 'StartedMcpLogin' });
export type StartedMcpLogin = z.infer<typeof StartedMcpLogin>;

export const McpLoginCallback = z.strictObject({
  callback_url: z.url().max(10_000).describe('The whole address that the browser was sent to'),
});
