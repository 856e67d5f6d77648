import type { McpListing } from '../../core/gate/results.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Verdict } from '../../core/policy/judge.ts';
import { isUpstream, listingOf } from '../../tools/mcp/forward.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Caller, Rulebook, Tenant } from '../tenant.ts';
import { judgeOutside, mayCall } from './proposal.ts';

/** The gateway is for MCP servers. Tollgate's own tools and a team's functions join them only where `tools` says so. */
export function judgeAtGateway(tenant: Rulebook, tool: Tool, args?: JsonObject): Verdict {
  const byRulesAlone = isUpstream(tool) ? undefined : judgeOutside(tenant, { name: tool.name }, args);
  return byRulesAlone?.gate === 'deny' ? byRulesAlone : judgeOutside(tenant, tool, args);
}

/** The tools that some call could get through with. A server that is down has none. */
export async function offeredTools(tenant: Tenant, caller: Caller): Promise<McpListing[]> {
  if (!mayCall(tenant, caller)) return [];
  const { tools, unavailable } = await tenant.tools.list();
  for (const { error } of unavailable) tenant.log.warn(tenant.redact(error));
  return tools.filter((tool) => judgeAtGateway(tenant, tool).gate !== 'deny').map(listingOf);
}
