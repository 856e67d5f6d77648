import { resultOf } from '../../core/gate/results.ts';
import type { McpListing, McpResult } from '../../core/gate/results.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import type { CallContext, Tool } from '../tool.ts';

/** A tool of an MCP server, whose answers the gateway passes on whole. */
export interface UpstreamTool extends Tool {
  title?: string;
  /** Like `call`, but the server's own error is a result too. */
  forward(args: JsonObject, context: CallContext): Promise<McpResult>;
}

export const isUpstream = (tool: Tool): tool is UpstreamTool => 'forward' in tool;

export const forward = async (tool: Tool, args: JsonObject, context: CallContext): Promise<McpResult> =>
  isUpstream(tool) ? tool.forward(args, context) : resultOf(((await tool.call(args, context)) ?? null) as Json);

/** It names no output schema, as a client would hold "pending" and "denied" to that too. */
export const listingOf = (tool: Tool): McpListing => ({
  name: tool.name,
  title: isUpstream(tool) ? tool.title : undefined,
  description: tool.description,
  inputSchema: { ...tool.input_schema, type: 'object' },
  annotations: tool.hints,
});
