import type { IncomingMessage, ServerResponse } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { z } from 'zod';

export const MCP_FAILURE_TEXT = 'The payment failed.';

/**
 * Answers one request as a stateless MCP server with the single tool `pay`, whose arguments are `{ json }`.
 * `handlePayment` resolves to the result's `isError`.
 */
export async function serveMcpRequest(
  request: IncomingMessage,
  response: ServerResponse,
  body: unknown,
  handlePayment: (json: any, idempotencyKey: string) => Promise<boolean>,
): Promise<void> {
  if (request.method !== 'POST') return void response.writeHead(405).end();
  const server = new McpServer({ name: 'bank', version: '1' });
  const inputSchema = { json: z.looseObject({ ref: z.string(), amount: z.number() }) };
  server.registerTool('pay', { inputSchema }, async ({ json }, { _meta }) => {
    const isError = await handlePayment(json, _meta?.['tollgate/idempotency-key'] as string);
    return { isError, content: [{ type: 'text', text: isError ? MCP_FAILURE_TEXT : 'Paid.' }] };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  response.on('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, body);
}
