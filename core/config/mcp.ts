import { z } from 'zod';
import { Headers } from '../headers.ts';
import { PresetName } from '../policy/presets.ts';

/** For when discovery and dynamic registration are not enough. */
const OAuthSettings = z
  .strictObject({
    issuer: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe('The authorization server. Default: the one that the MCP server names'),
    client_id: z
      .string()
      .min(1)
      .optional()
      .describe('A client that you made there. Default: one registered at each login'),
    client_secret: z
      .string()
      .min(1)
      .optional()
      .describe('Needs `client_id` and `issuer`, so that an MCP server cannot have it sent elsewhere'),
    scope: z.string().min(1).optional().describe('Separated by spaces. Default: what the MCP server asks for'),
    grant: z
      .enum(['authorization_code', 'client_credentials'])
      .default('authorization_code')
      .describe('With client_credentials, Tollgate logs in as itself, and no person is needed'),
  })
  .refine(({ client_secret, client_id, issuer }) => !client_secret || (client_id && issuer), {
    error: 'A `client_secret` needs its `client_id`, and the `issuer` that alone may be sent it.',
  })
  .refine(({ grant, client_secret }) => grant !== 'client_credentials' || client_secret, {
    error: 'The grant client_credentials needs a `client_secret`.',
  });

const Settings = z.strictObject({
  command: z
    .string()
    .min(1)
    .optional()
    .describe('A program that speaks MCP over stdio. It starts in the config’s folder'),
  args: z.array(z.string()).optional().describe('With `command`: its arguments'),
  env: z.record(z.string(), z.string()).optional().describe('With `command`: its variables'),
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('A Streamable HTTP endpoint'),
  headers: Headers.optional().describe('With `url`: sent with each request'),
  oauth: OAuthSettings.optional().describe('With `url`: how to log in, where discovery is not enough'),
  preset: PresetName.optional().describe('Lets the reads of this well-known server pass'),
});
export type McpServer = z.infer<typeof Settings>;

export type RemoteServer = McpServer & { url: string };

/** A server that is given an `authorization` header has its credential already. */
export const takesLogin = (server: McpServer): server is RemoteServer =>
  server.url !== undefined && !Object.keys(server.headers ?? {}).some((name) => /^authorization$/i.test(name));

export const McpServer = Settings.refine((server) => !server.oauth || takesLogin(server), {
  path: ['oauth'],
  error: '`oauth` is for a server with a `url` and no `authorization` header.',
});
