import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { InvalidGrantError, InvalidTokenError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import { mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import express from 'express';

export const REDIRECT = 'http://127.0.0.1:1/callback';
export const ROBOT = { client_id: 'robot', client_secret: 'the-robots-secret', redirect_uris: [REDIRECT] };

/** What a browser does: opens the link, agrees, and is sent back. Gives the address that it is sent to. */
export const agree = async (link: string, account = 'ada') =>
  (await fetch(`${link}&account=${account}`, { redirect: 'manual' })).headers.get('location');

/**
 * An MCP server behind the MCP SDK's own authorization server, which checks clients, redirects and PKCE.
 * Its refresh tokens rotate, and serve once.
 */
export async function startProtectedServer() {
  const app = express();
  const listener = app.listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const origin = `http://127.0.0.1:${(listener.address() as any).port}`;
  const url = `${origin}/mcp`;
  const [clients, codes] = [new Map<string, any>([[ROBOT.client_id, ROBOT]]), new Map()];
  const crm = {
    ...{ origin, url, expires_in: 3600, access: new Map<string, string>(), refresh: new Map<string, string>() },
    /** Every secret that it has made, and every token that it has been shown. */
    ...{ issued: [] as string[], seen: [] as string[], spent: [] as string[], writes: [] as string[] },
    /** Each answers one request to its path, before the server does. */
    faults: [] as { path: string; answer: express.RequestHandler }[],
    once: (path: string, answer: express.RequestHandler) => void crm.faults.push({ path, answer }),
    close: () => void listener.close().closeAllConnections(),
  };
  const issue = (account: string, resource?: URL | string) => {
    if (String(resource) !== url) throw new InvalidGrantError('No resource was named.');
    const [access_token, refresh_token] = [`at-${randomUUID()}`, `rt-${randomUUID()}`];
    crm.access.set(access_token, account);
    crm.refresh.set(refresh_token, account);
    crm.issued.push(access_token, refresh_token);
    return { access_token, refresh_token, token_type: 'Bearer', expires_in: crm.expires_in };
  };
  const take = (from: Map<string, any>, key: string) => {
    const found = from.get(key);
    if (!from.delete(key)) throw new InvalidGrantError(`${key} is not known.`);
    return found;
  };
  const provider: any = {
    clientsStore: {
      getClient: (id) => clients.get(id),
      registerClient: (client) => (clients.set(client.client_id, client), client),
    },
    authorize(_, { redirectUri, state, codeChallenge }, response) {
      const code = randomUUID();
      codes.set(code, { codeChallenge, account: response.req.query.account });
      response.redirect(`${redirectUri}?${new URLSearchParams({ code, state })}`);
    },
    challengeForAuthorizationCode: (_, code) => codes.get(code)?.codeChallenge ?? '',
    exchangeAuthorizationCode: (_, code, _verifier, _uri, resource) => issue(take(codes, code).account, resource),
    exchangeRefreshToken: (_, token, _scopes, resource) => (
      crm.spent.push(token),
      issue(take(crm.refresh, token), resource)
    ),
    revokeToken: (_, { token }) => void crm.refresh.delete(token),
    verifyAccessToken(token) {
      crm.seen.push(token);
      if (!crm.access.has(token)) throw new InvalidTokenError('It is not known.');
      return { token, clientId: '', scopes: [], expiresAt: Date.now() / 1000 + 60 };
    },
  };

  app.use(express.json(), express.urlencoded(), (request, response, next) => {
    const path = request.body?.method === 'tools/call' ? request.body.params.name : request.path;
    const at = crm.faults.findIndex((fault) => fault.path === path);
    return at < 0 ? next() : crm.faults.splice(at, 1)[0].answer(request, response, next);
  });
  // The SDK's server lacks this grant.
  app.post('/token', ({ body }, response, next) => {
    if (body.grant_type !== 'client_credentials') next();
    else if (body.client_secret !== ROBOT.client_secret) response.status(401).json({ error: 'invalid_client' });
    else response.json({ ...issue('robot', body.resource), refresh_token: undefined });
  });
  const unlimited = { rateLimit: false } as const;
  app.use(
    mcpAuthRouter({
      ...{ provider, issuerUrl: new URL(origin), resourceServerUrl: new URL(url), scopesSupported: ['crm'] },
      ...{ authorizationOptions: unlimited, tokenOptions: unlimited },
      ...{ clientRegistrationOptions: unlimited, revocationOptions: unlimited },
    }),
  );
  const serve = toNodeHandler(
    createMcpHandler(({ authInfo: { token } }) => {
      const server = new McpServer({ name: 'crm', version: '1.0.0' });
      const said = (text: string): any => ({ content: [{ type: 'text', text }] });
      server.registerTool('whoami', {}, () => said(crm.access.get(token)));
      server.registerTool('echo', { description: `For ${token}` }, () => said(`Bearer ${token}`));
      server.registerTool('save', {}, () => (crm.writes.push(token), said('saved')));
      return server;
    }),
  );
  const resourceMetadataUrl = `${origin}/.well-known/oauth-protected-resource/mcp`;
  app.all('/mcp', requireBearerAuth({ verifier: provider, resourceMetadataUrl }), (request, response) =>
    serve(request, response, request.body),
  );
  return crm;
}
export type ProtectedServer = Awaited<ReturnType<typeof startProtectedServer>>;
