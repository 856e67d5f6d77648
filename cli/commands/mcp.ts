import { Client, SdkHttpError, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { finished } from 'node:stream/promises';
import { messageOf, Refusal } from '../../core/errors.ts';
import { Tollgate } from '../../sdk/typescript/client.ts';
import { VERSION } from '../../workers/package.ts';
import { agentAccess } from '../agent-access.ts';
import type { AgentOptions } from '../agent-access.ts';

// The agent's own time-out governs, through the signal.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The server's /mcp, for an agent that speaks MCP over stdio. This process holds nothing but the agent's token. */
export async function bridge(options: AgentOptions & { agent?: string; run?: string }): Promise<void> {
  const { url, headers, token } = agentAccess(options);
  const { member, role } = await new Tollgate({ url, token }).me();
  if (role !== 'agent')
    throw new Refusal('forbidden', `${member} has the role ${role}. \`tollgate mcp\` takes only an agent’s token.`);

  const endpoint = new URL(`${url}/mcp`);
  if (options.agent) endpoint.searchParams.set('agent', options.agent);
  if (options.run) endpoint.searchParams.set('run_id', options.run);
  const identity = { name: 'tollgate', version: VERSION };
  const client = new Client(identity, { versionNegotiation: { mode: 'auto' } });
  await client.connect(new StreamableHTTPClientTransport(endpoint, { requestInit: { headers, redirect: 'error' } }));

  const explain = (error: unknown): never => {
    const advice = error instanceof SdkHttpError ? '' : ' Make the same call again: it joins one that is under way.';
    throw new Error(`Tollgate at ${url} gave no result: ${messageOf(error)}.${advice}`);
  };
  serveStdio(() => {
    const { server } = new McpServer(identity);
    server.registerCapabilities({ tools: {} });
    server.setRequestHandler('tools/list', async () => {
      const { tools } = await client.listTools(undefined, { cacheMode: 'bypass' }).catch(explain);
      return { tools };
    });
    server.setRequestHandler('tools/call', async ({ params }, { mcpReq: { signal } }) => {
      const { content, structuredContent, isError } = await client
        .callTool({ name: params.name, arguments: params.arguments }, { signal, timeout: LONGEST_TIMER_MS })
        .catch(explain);
      return { content, structuredContent, isError };
    });
    return server;
  });
  await finished(process.stdin).catch(() => undefined);
}
