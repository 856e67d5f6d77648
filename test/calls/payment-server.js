// An MCP server whose one tool appends its invoice to `payments.log`, and then reports an error if asked to.
import { appendFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const server = new McpServer({ name: 'bank', version: '1' });
server.registerTool('pay', { inputSchema: { invoice: z.string(), is_error: z.boolean() } }, ({ invoice, is_error }) => {
  appendFileSync('payments.log', `${invoice}\n`);
  return {
    content: [{ type: 'text', text: is_error ? 'The receipt could not be sent.' : 'Paid.' }],
    isError: is_error,
  };
});
await server.connect(new StdioServerTransport());
