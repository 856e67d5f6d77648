import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer, SERVER_INFO_META_KEY } from '@modelcontextprotocol/server';
import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import type { Labels } from '../../core/gate/schema.ts';
import { isExactNumber, valueAt } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Caller, Tenant } from '../../services/tenant.ts';
import { closingOf } from '../closing.ts';
import { sendJson } from '../send-json.ts';
import type { Visit } from './own-tools.ts';
import { plainCallIn } from './plain-call.ts';
import { callTool, listTools } from './tools.ts';

export type ServeMcp = (exchange: {
  tenant: Tenant;
  caller: Caller;
  reauthenticate: () => Promise<unknown>;
  labels: Labels;
  request: IncomingMessage;
  body: unknown;
  response: ServerResponse;
}) => Promise<void>;

/** Serves each era of the protocol with no sessions, so that any process can take any request. */
export function mcpEndpoint(version: string): ServeMcp {
  const identity = { name: 'tollgate', version };
  const handle = toNodeHandler(
    createMcpHandler(({ authInfo }) => serverFor(authInfo?.extra?.visit as Visit, identity)),
  );
  const held = new Set<{ key: string; cancel: AbortController }>();

  return async ({ tenant, caller, reauthenticate, labels, request, body, response }) => {
    // A 2025 client that gives up says so in another request, and leaves the first one open. Without sessions, two
    // clients with one token can share a key; the worst that follows is an early "pending".
    const keyOf = (...path: string[]): string =>
      JSON.stringify([tenant.store.tenant_id, caller.credential.id, labels, valueAt(body, path)]);
    if (valueAt(body, ['method']) === 'notifications/cancelled') {
      const key = keyOf('params', 'requestId');
      for (const other of held) if (other.key === key) other.cancel.abort();
    }
    function hangUp(): AbortSignal {
      const entry = { key: keyOf('id'), cancel: new AbortController() };
      const closing = closingOf(response);
      if (!closing.aborted) held.add(entry);
      closing.addEventListener('abort', () => held.delete(entry));
      return AbortSignal.any([closing, entry.cancel.signal]);
    }
    const visit = { tenant, caller, labels, line: { hangUp, reauthenticate } };

    // Zod would read a long number as the mapping `{ rawJSON }`. Once rounded, it is refused like any other number.
    const hasNumberAsArguments = isExactNumber(valueAt(body, ['params', 'arguments']));
    const message: unknown = hasNumberAsArguments ? JSON.parse(JSON.stringify(body)) : body;
    const call = plainCallIn(request, message);
    if (!call) {
      const auth = { token: '', clientId: caller.member, scopes: [], extra: { visit } };
      return handle(Object.assign(request, { auth }), response, message);
    }
    const result = await callTool(visit, call.name, call.args);
    const stamp = call.is_current && { resultType: 'complete', _meta: { [SERVER_INFO_META_KEY]: identity } };
    sendJson(response, 200, { jsonrpc: '2.0', id: call.id, result: { ...result, ...stamp } });
  };
}

function serverFor(visit: Visit, identity: { name: string; version: string }): McpServer['server'] {
  const { server } = new McpServer(identity);
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler('tools/list', async () => ({ tools: (await listTools(visit)) as Tool[] }));
  server.setRequestHandler(
    'tools/call',
    async ({ params }) =>
      (await callTool(visit, params.name, (params.arguments ?? {}) as JsonObject)) as CallToolResult,
  );
  return server;
}
