import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';

export const MEMBERS = {
  coder: { role: 'agent' },
  other: { role: 'agent' },
  ada: { role: 'approver' },
  vic: { role: 'viewer' },
};

/** The stock client. By default it speaks the 2025 protocol; `auto` gives the current one. */
export async function mcpClient(server: Server, member = 'coder', { query = '', mode = undefined as any } = {}) {
  const client = new Client({ name: 'test', version: '1' }, mode && { versionNegotiation: { mode } });
  const headers = { authorization: `Bearer ${await server.tokenOf(member)}` };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${server.url}/mcp${query}`), { requestInit: { headers } }),
  );
  return client;
}

export const call = (client: Client, name: string, args = {}): Promise<any> =>
  client.callTool({ name, arguments: args });

/** Waits on a pending result as an agent would, and gives the last word. */
export async function outcome(client: Client, result: any): Promise<any> {
  while (result.structuredContent?.status === 'pending')
    result = await call(client, 'wait_for_approval', { approval_id: result.structuredContent.approval_id, wait: 30 });
  return result;
}

export const cards = async (server: Server, run_id: string) => (await server.admin.approvals.pending({ run_id })).items;

export const erased = (server: Server, id: string) =>
  eventually(async () => (await server.admin.approvals.get(id)).args === null);
