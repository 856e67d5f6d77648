import { z } from 'zod';
import { parseShape } from '../../core/documents/shape.ts';
import { invalid, Refusal, Unavailable } from '../../core/errors.ts';
import { statusResult } from '../../core/gate/results.ts';
import type { McpListing, McpResult } from '../../core/gate/results.ts';
import { ToolName } from '../../core/gate/schema.ts';
import { inexactValues } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import { callThroughGateway, createFailureResult } from '../../services/gate/gateway.ts';
import { offeredTools } from '../../services/gate/offer.ts';
import { ToolFailure } from '../../tools/tool.ts';
import { OWN_TOOLS } from './own-tools.ts';
import type { Visit } from './own-tools.ts';

export async function listTools({ tenant, caller }: Visit): Promise<McpListing[]> {
  const own = OWN_TOOLS.filter((tool) => tool.isFor(tenant, caller)).map(({ name, description, input }) => ({
    name,
    description,
    inputSchema: z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' }) as JsonObject,
  }));
  return [...(await offeredTools(tenant, caller)), ...own];
}

/** Whatever goes wrong is a result, as a model can read that. Unknown errors are logged, never echoed. */
export async function callTool(visit: Visit, name: string, args: JsonObject): Promise<McpResult> {
  const { tenant, caller, labels, line } = visit;
  try {
    const problems = inexactValues(args, ['args']);
    if (problems.length > 0) throw invalid('The call', problems.slice(0, 3));
    const own = OWN_TOOLS.find((tool) => tool.name === name);
    if (own) return await own.call(parseShape('The call', own.input, args), visit);
    const tool = parseShape('The tool’s name', ToolName, name);
    return await callThroughGateway(tenant, caller, { ...labels, tool, args }, line);
  } catch (error) {
    if (error instanceof Refusal) return statusResult(error.type, tenant.redact(error.message));
    if (error instanceof Unavailable) return statusResult('unavailable', error.message);
    if (error instanceof ToolFailure) return createFailureResult(tenant, error);
    tenant.log.error({ err: error, tool: name }, 'An MCP call failed');
    return statusResult('internal', 'Tollgate could not finish this call. Its log has the cause.');
  }
}
