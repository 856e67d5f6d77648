import {
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
  registerClient,
  startAuthorization,
} from '@modelcontextprotocol/client';
import type { AuthorizationServerMetadata, FetchLike } from '@modelcontextprotocol/client';
import type { RemoteServer } from '../../../core/config/mcp.ts';
import type { Authority } from '../../../core/mcp-logins/state.ts';
import { isConfidential } from '../../../core/network.ts';
import type { Egress } from '../../egress/egress.ts';
import { ToolFailure } from '../../tool.ts';

export const ANSWER_MS = 15_000;

export interface Remote {
  name: string;
  server: RemoteServer;
  egress: Egress;
}

/** Unlike `fetch`, it limits the size of an answer. It sends none of the MCP server's `headers`. */
export const fetchOf =
  ({ egress }: Remote, signal = AbortSignal.timeout(ANSWER_MS)): FetchLike =>
  async (url, { method = 'GET', headers, body } = {}) => {
    const request = {
      method,
      headers: { 'user-agent': 'tollgate', ...Object.fromEntries(new Headers(headers)) },
      body: (body as string | URLSearchParams | undefined)?.toString(),
    };
    const answer = await egress.exchange('oauth', new URL(url), request, signal);
    const { status, bytes } = answer;
    return new Response(bytes.length > 0 ? bytes : null, { status, headers: answer.headers as Record<string, string> });
  };

/** The library's view of an authority. */
export function optionsOf({ server: { oauth } }: Remote, { metadata, resource, client }: Authority) {
  return {
    metadata: metadata as AuthorizationServerMetadata | undefined,
    clientInformation: client ?? { client_id: oauth?.client_id ?? '', client_secret: oauth?.client_secret },
    resource,
  };
}

/** What the server says to a request without a token. */
async function challengeOf({ server, egress }: Remote): Promise<ReturnType<typeof extractWWWAuthenticateParams>> {
  const response = await egress.fetchFor('mcp')(server.url, {
    method: 'POST',
    headers: { ...server.headers, 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
    signal: AbortSignal.timeout(ANSWER_MS),
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

export async function discover(remote: Remote): Promise<Authority> {
  const { url, oauth } = remote.server;
  if (!isConfidential(url)) throw new Error('Its tokens would travel unencrypted. Give it an https:// URL');
  const { resourceMetadataUrl, scope } = await challengeOf(remote);
  const fetchFn = fetchOf(remote);
  // Servers of the protocol's first version with OAuth publish none, and are their own authority.
  const about = await discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl }, fetchFn).catch(
    (error: unknown) => {
      if (error instanceof ToolFailure || resourceMetadataUrl) throw error;
      return undefined;
    },
  );
  // Otherwise a server could have tokens made for another one, and use them there.
  if (about && !checkResourceAllowed({ requestedResource: url, configuredResource: about.resource }))
    throw new Error(`It asks for tokens that are meant for ${about.resource}`);

  const issuer = oauth?.issuer ?? about?.authorization_servers?.[0] ?? new URL('/', url).href;
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn });
  if (!metadata && !about && !oauth) throw new Error('It publishes no OAuth metadata, and may need no login');
  const asked = scope ?? about?.scopes_supported?.join(' ');
  return { issuer, metadata, resource: about?.resource, scope: oauth?.scope ?? (asked === '' ? undefined : asked) };
}

/** Registers a client if the config has none, and makes the link that a person opens. */
export async function authorize(
  remote: Remote,
  redirect_uri: string,
  state: string,
): Promise<{ authority: Authority; authorization_url: string; verifier: string }> {
  const authority = await discover(remote);
  const { metadata } = optionsOf(remote, authority);
  // OpenID providers give no refresh token without it.
  if (authority.scope && metadata?.scopes_supported?.includes('offline_access'))
    authority.scope = [...new Set([...authority.scope.split(' '), 'offline_access'])].join(' ');
  const { issuer, scope } = authority;

  if (!remote.server.oauth?.client_id) {
    if (metadata && !metadata.registration_endpoint)
      throw new Error(`${issuer} registers no clients. Make one there, and set mcp.${remote.name}.oauth.client_id`);
    const clientMetadata = {
      client_name: 'Tollgate',
      redirect_uris: [redirect_uri],
      response_types: ['code'],
      grant_types: ['authorization_code', 'refresh_token'],
      application_type: redirect_uri.startsWith('http:') ? 'native' : 'web',
      token_endpoint_auth_method: metadata?.token_endpoint_auth_methods_supported?.find((one) => one === 'none'),
    };
    // oxlint-disable-next-line typescript/no-deprecated -- Its successor needs a document at a public address.
    authority.client = await registerClient(issuer, { metadata, clientMetadata, scope, fetchFn: fetchOf(remote) });
  }
  const options = { ...optionsOf(remote, authority), redirectUrl: redirect_uri, scope, state };
  const { authorizationUrl, codeVerifier } = await startAuthorization(issuer, options);
  if (!isConfidential(authorizationUrl.href)) throw new Error('Its login page is not an https:// URL');
  return { authority, authorization_url: authorizationUrl.href, verifier: codeVerifier };
}
