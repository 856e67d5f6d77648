import { z } from 'zod';
import { McpLogin, McpLoginCallback, NewMcpLogin, StartedMcpLogin } from '../../core/mcp-logins/schema.ts';
import { pageOf } from '../../core/pages.ts';
import { endMcpLogin, finishMcpLogin, listMcpLogins, startMcpLogin } from '../../services/mcp-logins/logins.ts';
import { route } from '../route.ts';

const params = z.object({ server: z.string().regex(/^[\w-]{1,50}$/) });

export const mcpLoginRoutes = [
  route({
    id: 'listMcpLogins',
    method: 'get',
    path: '/mcp-logins',
    summary: 'List the MCP servers that can take an OAuth login, and how each stands',
    answer: pageOf(McpLogin),
    handle: ({ tenant, caller }) => listMcpLogins(tenant, caller),
  }),
  route({
    id: 'startMcpLogin',
    method: 'post',
    path: '/mcp-logins/{server}',
    summary: 'Start a login to an MCP server, and get the link for a person to open',
    params,
    body: NewMcpLogin,
    status: 201,
    answer: StartedMcpLogin,
    handle: ({ tenant, caller, params, body }) => startMcpLogin(tenant, caller, params.server, body.redirect_uri),
  }),
  route({
    id: 'finishMcpLogin',
    method: 'post',
    path: '/mcp-logins/{server}/finish',
    summary: 'Finish your login with the address that the browser was sent to',
    params,
    body: McpLoginCallback,
    answer: McpLogin,
    handle: ({ tenant, caller, params, body }) => finishMcpLogin(tenant, caller, params.server, body.callback_url),
  }),
  route({
    id: 'endMcpLogin',
    method: 'delete',
    path: '/mcp-logins/{server}',
    summary: 'Forget an MCP server’s tokens, and ask their issuer to revoke them',
    params,
    answer: McpLogin,
    handle: ({ tenant, caller, params }) => endMcpLogin(tenant, caller, params.server),
  }),
];
