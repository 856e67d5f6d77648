// An MCP server that serves as both documentation and a knowledge base.
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const DOCUMENTS = {
  parking: { title: 'Visitor Parking', text: 'Visitor parking costs 6 euros a day. The garage closes at 22:00.' },
  moderation: { title: 'Moderation Policy', text: 'Only moderators may ban a user, after two written warnings.' },
  sabbatical: { title: 'Sabbatical Leave' },
};
const json = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
const server = new McpServer({ name: 'docs', version: '1.0.0' });

server.registerTool('search', { inputSchema: z.object({ query: z.string() }) }, ({ query }) => {
  const words = query.toLowerCase().match(/\w{3,}/g) ?? [];
  const found = Object.entries(DOCUMENTS).filter(([, one]) =>
    words.some((word) => new RegExp(`\\b${word}\\b`, 'i').test(`${one.title} ${one.text ?? ''}`) && word !== 'the'),
  );
  return json(found.map(([id, { title }]) => ({ id, title })));
});
server.registerTool('get_document', { inputSchema: z.object({ id: z.string() }) }, ({ id }) =>
  DOCUMENTS[id]?.text ? json(DOCUMENTS[id]) : { isError: true, content: [{ type: 'text', text: 'Storage is down.' }] },
);
await server.connect(new StdioServerTransport());
