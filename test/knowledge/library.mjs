// A knowledge base of someone else's, as a real MCP server. It keeps its documents in library.json.
import { readFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const server = new McpServer({ name: 'library', version: '1' });
const shelf = () => JSON.parse(readFileSync('library.json', 'utf8'));
const answer = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });

server.registerTool('find', { inputSchema: z.object({ q: z.string() }) }, () =>
  answer({ results: shelf().map(({ path, snippet }) => ({ path, snippet })) }),
);
server.registerTool('read', { inputSchema: z.object({ path: z.string() }) }, ({ path }) => {
  const { content, truncated } = shelf().find((document) => document.path === path);
  if (!content) throw new Error(`ENOENT: ${path}`);
  return answer({ document: { content, truncated } });
});
await server.connect(new StdioServerTransport());
