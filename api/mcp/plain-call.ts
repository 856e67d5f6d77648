import type { IncomingMessage } from 'node:http';
import { classifyInboundRequest, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { JsonObject } from '../../core/json.ts';

const CURRENT_PROTOCOL = '2026-07-28';

const ToolsCall = z.strictObject({
  jsonrpc: z.literal('2.0'),
  id: z.union([z.string(), z.int()]),
  method: z.literal('tools/call'),
  params: z.strictObject({ name: z.string(), arguments: JsonObject.default({}), _meta: JsonObject.optional() }),
});

export interface PlainCall {
  id: string | number;
  name: string;
  args: JsonObject;
  is_current: boolean;
}

/**
 * Recognises an ordinary, faultless `tools/call`, which can be answered directly. For each request the library builds
 * a server, a transport and web streams, which costs more than the whole of the gate. It still gets everything else.
 */
export function plainCallIn({ headers }: IncomingMessage, body: unknown): PlainCall | undefined {
  const { accept = '', 'content-type': type = '' } = headers;
  if (!/^application\/json(;|$)/.test(type) || !accept.includes('application/json')) return undefined;
  const call = ToolsCall.safeParse(body).data;
  if (!call) return undefined;
  const { id, params } = call;
  const version = headers['mcp-protocol-version'] as string | undefined;
  const is_current = version === CURRENT_PROTOCOL;
  const headersAgree = is_current
    ? headers['mcp-method'] === call.method && headers['mcp-name'] === params.name
    : version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version);
  const { kind } = classifyInboundRequest({ httpMethod: 'POST', protocolVersionHeader: version, body });
  if (!headersAgree || kind !== (is_current ? 'modern' : 'legacy')) return undefined;
  return { id, name: params.name, args: params.arguments, is_current };
}
