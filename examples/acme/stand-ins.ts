// Slack, the company's MCP servers and the model, on loopback. Tollgate reaches each through its real client.
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { LLMock } from '@copilotkit/aimock';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import express from 'express';
import { NOTES, SYSTEMS } from './company.ts';

const TEAM = 'T_ACME';

/** A model with no discretion: it calls every tool that only looks, then repeats every fact that it was shown. */
async function startModel() {
  const requests: { words: string; tools: number }[] = [];
  const facts = [
    ...Object.values(NOTES).flatMap(({ texts }) => texts),
    ...Object.values(SYSTEMS).flatMap(Object.values),
  ];
  const mock = new LLMock({ port: 0 });
  mock.addFixture({
    match: { predicate: () => true },
    response({ messages, tools = [] }) {
      const words = messages.map(({ content }) => content).join('\n');
      requests.push({ words, tools: tools.length });
      const reads = tools.map((tool) => tool.function.name).filter((name) => !name.includes('send'));
      if (reads.length > 0 && !messages.some(({ role }) => role === 'tool'))
        return { toolCalls: reads.map((name) => ({ name, arguments: '{}' })) };
      return { content: facts.filter((fact) => words.includes(fact)).join('\n') || 'I know of nothing new.' };
    },
  });
  return { url: await mock.start(), requests, stop: () => mock.stop() };
}

export async function startStandIns() {
  const signing_secret = randomUUID();
  const [posts, calls] = [[] as { channel: string; text: string }[], [] as string[]];
  const app = express();
  for (const [name, tools] of Object.entries(SYSTEMS)) {
    const handler = createMcpHandler(() => {
      const server = new McpServer({ name, version: '1.0.0' });
      for (const [tool, text] of Object.entries(tools)) {
        server.registerTool(tool, {}, () => {
          calls.push(`${name}.${tool}`);
          return { content: [{ type: 'text', text }] };
        });
      }
      return server;
    });
    app.all(`/mcp/${name}`, toNodeHandler(handler));
  }
  app.post('/slack/:method', express.urlencoded(), ({ params, body = {} }, response) => {
    if (params.method === 'chat.postMessage') posts.push(body);
    response.json({ ok: true, team_id: TEAM, user_id: 'U_BOT', channel: body.channel, ts: `2.${posts.length}` });
  });
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  const model = await startModel();

  return {
    ...{ posts, calls, requests: model.requests },
    env: {
      ...{ ACME_MODEL: model.url, ACME_SERVICES: `http://127.0.0.1:${(server.address() as AddressInfo).port}` },
      ...{ SLACK_BOT_TOKEN: `xoxb-${randomUUID()}`, SLACK_SIGNING_SECRET: signing_secret },
    },
    /** Delivers a person's direct message as Slack does. The same arguments make the same event. */
    async deliver(tollgate: string, user: string, text: string): Promise<number> {
      const event = { type: 'message', channel_type: 'im', channel: `D${user}`, user, text, ts: '1.1' };
      const body = JSON.stringify({ type: 'event_callback', team_id: TEAM, event_id: `Ev${user}`, event });
      const seconds = String(Math.floor(Date.now() / 1000));
      const headers = {
        'content-type': 'application/json',
        'x-slack-request-timestamp': seconds,
        'x-slack-signature': `v0=${createHmac('sha256', signing_secret).update(`v0:${seconds}:${body}`).digest('hex')}`,
      };
      return (await fetch(`${tollgate}/channels/slack/interactions`, { method: 'POST', headers, body })).status;
    },
    async stop() {
      server.closeAllConnections();
      server.close();
      await model.stop();
    },
  };
}
