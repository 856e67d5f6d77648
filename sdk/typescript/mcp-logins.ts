import type { McpLogin, StartedMcpLogin } from '../../core/mcp-logins/schema.ts';
import type { Page } from '../../core/pages.ts';
import { path } from './transport.ts';
import type { RequestOptions, Transport } from './transport.ts';

export type { McpLogin, StartedMcpLogin };

export const mcpLoginsApi = (http: Transport) => ({
  list: (): Promise<Page<McpLogin>> => http.json('GET', '/mcp-logins'),
  /** Gives the link for a person to open. Their browser then comes to `redirect_uri`. */
  start: (server: string, redirect_uri: string, options?: RequestOptions): Promise<StartedMcpLogin> =>
    http.json('POST', path`/mcp-logins/${server}`, { body: { redirect_uri }, ...options }),
  /** `callback_url` is the whole address that the browser came to. */
  finish: (server: string, callback_url: string, options?: RequestOptions): Promise<McpLogin> =>
    http.json('POST', path`/mcp-logins/${server}/finish`, { body: { callback_url }, ...options }),
  end: (server: string): Promise<McpLogin> => http.json('DELETE', path`/mcp-logins/${server}`),
});
