import type { Config } from './schema.ts';

// Hiding anything shorter would garble ordinary text.
const SHORTEST = 8;
export const isLongEnough = (secret: string | undefined): secret is string => (secret?.length ?? 0) >= SHORTEST;

const SOUNDS_SECRET = /auth|key|token|secret|cookie|pass|credential|session/i;

/** Headers such as `accept` are configured too, and are no secret. */
export const secretsInHeaders = (headers: Record<string, string> = {}): string[] =>
  Object.entries(headers)
    .filter(([name]) => SOUNDS_SECRET.test(name))
    .map(([, value]) => value.replace(/^(bearer|basic|token) /i, ''))
    .filter(isLongEnough);

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The password and the secret parameters of a URL, as written and as meant. */
function secretsInUrl(url = ''): string[] {
  const parameters = [...url.matchAll(/[?&]([^=&]+)=([^&#]*)/g)].filter(([, name = '']) => SOUNDS_SECRET.test(name));
  return [/:\/\/[^/:@]*:(.*)@/.exec(url)?.[1], ...parameters.map(([, , value]) => value)]
    .flatMap((secret) => (secret ? [secret, decoded(secret)] : []))
    .filter(isLongEnough);
}

/** What the server and its libraries read from the environment for themselves. */
export const secretsInEnvironment = (environment: Record<string, string | undefined>): string[] =>
  Object.entries(environment)
    .flatMap(([name, value = '']) => {
      if (/^OTEL_\w*HEADERS$/.test(name)) return value.split(',').map((pair) => decoded(pair.replace(/^.*?=/, '')));
      return /(TOKEN|SECRET|PASSWORD|_KEY|_KEY_DATA)$/.test(name) ? [value.trim()] : secretsInUrl(value);
    })
    .filter(isLongEnough);

/** Longest first, so that one which contains another is hidden whole. */
export function secretsIn(config: Config, fromEnvironment: string[]): string[] {
  const { http, mcp, channels, webhooks, models, sealing, tenants } = config;
  const { slack, discord, telegram, relay } = channels;
  const headers = [
    ...Object.values(http.headers),
    ...[...Object.values(mcp), ...Object.values(models)].map((server) => server.headers),
  ];
  const tokens = [slack?.bot_token, slack?.app_token, discord?.bot_token, telegram?.bot_token, relay?.url];
  const urls = [...Object.values(mcp).map(({ url }) => url), ...Object.values(models).map(({ base_url }) => base_url)];
  return [
    ...fromEnvironment,
    ...[...headers, ...Object.values(mcp).map(({ env }) => env)].flatMap((one) => secretsInHeaders(one)),
    ...urls.flatMap((url) => secretsInUrl(url)),
    ...tokens,
    slack?.signing_secret,
    telegram?.secret_token,
    relay?.secret,
    ...Object.values(mcp).map(({ oauth }) => oauth?.client_secret),
    ...(sealing ? [sealing, ...sealing.previous] : []).map(({ vault }) => vault?.token),
    ...Object.values(tenants).map(({ admin_token }) => admin_token),
    ...Object.values(models).map(({ api_key }) => api_key),
    ...Object.values(webhooks).map(({ secret }) => secret),
  ]
    .filter(isLongEnough)
    .sort((a, b) => b.length - a.length);
}

/** The part of the base64 of `secret` that is the same whatever surrounds it, when `offset` bytes precede it in a group. */
function encodeBase64Infix(secret: string, offset: number): string {
  const bytes = new TextEncoder().encode(' '.repeat(offset) + secret);
  return bytes.toBase64().slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
}

/** Each secret as an error or a log line may quote it: as it is, in a URL, in a form, in JSON, or in base64. Longest first. */
export function addEncodings(secrets: string[]): string[] {
  const encodings = secrets.flatMap((secret) => [
    secret,
    encodeURIComponent(secret.toWellFormed()),
    new URLSearchParams([['', secret]]).toString().slice(1),
    JSON.stringify(secret).slice(1, -1),
    ...[0, 1, 2].map((offset) => encodeBase64Infix(secret, offset)),
  ]);
  return [...new Set(encodings)].sort((a, b) => b.length - a.length);
}

export const hideSecrets = (text: string, secrets: string[]): string =>
  secrets.reduce((shown, secret) => shown.replaceAll(secret, '[hidden]'), text);
