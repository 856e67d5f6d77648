import {
  assertSecureTokenEndpoint,
  ClientCredentialsProvider,
  exchangeAuthorization,
  fetchToken,
  OAuthClientFlowError,
  OAuthError,
  refreshAuthorization,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client';
import type { FetchLike, OAuthTokens } from '@modelcontextprotocol/client';
import { messageOf } from '../../../core/errors.ts';
import type { Authority, PendingLogin, Tokens } from '../../../core/mcp-logins/state.ts';
import { ToolFailure } from '../../tool.ts';
import { fetchOf, optionsOf } from './authority.ts';
import type { Remote } from './authority.ts';

const LONGEST_LIFE_S = 10 * 365 * 86_400;
const CODE = /^[a-z_]{1,40}$/;

/** `refused`: a definite no. `unsent`: nothing was spent. `unknown`: tokens may have been made, and lost on the way. */
function failureOf(error: unknown, status?: number): ToolFailure {
  if (error instanceof ToolFailure) return new ToolFailure('unsent', error.message);
  // The library's own checks, which come before the request.
  if (error instanceof OAuthClientFlowError) return new ToolFailure('refused', `${messageOf(error)}.`);
  // Nothing else of the answer is repeated, as it may hold a token.
  if (!(error instanceof OAuthError) || status === undefined)
    return new ToolFailure('unknown', 'The authorization server gave no usable answer.');
  const { code } = error;
  const passes = status >= 500 || status === 429 || ['server_error', 'temporarily_unavailable'].includes(code);
  const said = CODE.test(code) && code !== 'server_error' ? ` (${code})` : '';
  return new ToolFailure(passes ? 'unsent' : 'refused', `The authorization server answered ${status}${said}.`);
}

async function obtain(
  remote: Remote,
  scope: string | undefined,
  ask: (fetchFn: FetchLike) => Promise<OAuthTokens>,
): Promise<Tokens> {
  const [issued_at, send] = [Date.now(), fetchOf(remote)];
  let status: number | undefined;
  try {
    const given = await ask(async (url, options) => {
      const response = await send(url, options);
      ({ status } = response);
      return response;
    });
    const { access_token, refresh_token, expires_in } = given;
    if (!/^[!-~]+$/.test(access_token)) throw new Error('The token does not fit in a header.');
    const expires_at =
      expires_in && expires_in > 0 ? issued_at + Math.min(expires_in, LONGEST_LIFE_S) * 1000 : undefined;
    return { access_token, refresh_token, scope: given.scope ?? scope, issued_at, expires_at };
  } catch (error) {
    throw failureOf(error, status);
  }
}

/** `answer` is the query that the browser came back with. */
export async function redeem(remote: Remote, pending: PendingLogin, answer: URLSearchParams): Promise<Tokens> {
  const { authority, verifier: codeVerifier, redirect_uri: redirectUri } = pending;
  const [authorizationCode, error] = [answer.get('code'), answer.get('error') ?? ''];
  if (!authorizationCode)
    throw new ToolFailure('refused', `The authorization server gave no code${CODE.test(error) ? ` (${error})` : ''}.`);
  const options = { authorizationCode, iss: answer.get('iss') ?? undefined, codeVerifier, redirectUri };
  return obtain(remote, authority.scope, (fetchFn) =>
    exchangeAuthorization(authority.issuer, { ...optionsOf(remote, authority), ...options, fetchFn }),
  );
}

export const refresh = (remote: Remote, authority: Authority, { refresh_token = '', scope }: Tokens): Promise<Tokens> =>
  obtain(remote, scope, (fetchFn) =>
    refreshAuthorization(authority.issuer, { ...optionsOf(remote, authority), refreshToken: refresh_token, fetchFn }),
  );

export function machineTokens(remote: Remote, authority: Authority): Promise<Tokens> {
  const { issuer, scope } = authority;
  const { clientInformation, ...options } = optionsOf(remote, authority);
  const { client_id: clientId, client_secret: clientSecret = '' } = clientInformation;
  const provider = new ClientCredentialsProvider({ clientId, clientSecret, scope, expectedIssuer: issuer });
  return obtain(remote, scope, (fetchFn) => fetchToken(provider, issuer, { ...options, fetchFn }));
}

/** RFC 7009, which the library lacks. False if the authorization server offers none, or did not confirm it. */
export async function revoke(remote: Remote, authority: Authority, tokens: Tokens): Promise<boolean> {
  const { metadata, clientInformation: client } = optionsOf(remote, authority);
  if (!metadata || !('revocation_endpoint' in metadata) || !metadata.revocation_endpoint) return false;
  const { client_id, client_secret = '' } = client;
  const method = selectClientAuthMethod(client, metadata.token_endpoint_auth_methods_supported ?? []);
  const body = new URLSearchParams({ token: tokens.refresh_token ?? tokens.access_token });
  const headers = new Headers({ 'content-type': 'application/x-www-form-urlencoded' });
  if (method === 'client_secret_basic') headers.set('authorization', `Basic ${btoa(`${client_id}:${client_secret}`)}`);
  else body.set('client_id', client_id);
  if (method === 'client_secret_post') body.set('client_secret', client_secret);
  const url = assertSecureTokenEndpoint(metadata.revocation_endpoint);
  return (await fetchOf(remote)(url, { method: 'POST', headers, body })).ok;
}
