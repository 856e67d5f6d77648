import { openAdapters } from '../../channels/platforms.ts';
import { Platform, WebAddress } from '../../core/chat/schema.ts';
import { parseShape } from '../../core/documents/shape.ts';
import { Refusal } from '../../core/errors.ts';
import { Duration, milliseconds } from '../../core/time.ts';
import { listen } from '../../workers/listener.ts';
import { placesOf, setting } from '../../workers/config/places.ts';
import { loadConfig } from '../../workers/config/rulebook.ts';
import { print, table } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

export async function setUp(options: GlobalOptions, name: string): Promise<void> {
  const platform = parseShape('The channel', Platform, name);
  const { config } = await loadConfig(placesOf(options));
  const { public_url = '', channels } = config;
  const adapter = (
    await openAdapters({ ...config, channels: { routes: [], [platform]: channels[platform] } }, public_url)
  )[platform];
  if (!adapter && platform !== 'slack')
    throw new Refusal('invalid', `Add channels.${platform} to tollgate.yaml first.`);
  if (!public_url && (channels[platform] as Record<string, unknown> | undefined)?.[HTTP_KEYS[platform]]) {
    throw new Refusal('invalid', `Set public_url in tollgate.yaml: ${platform} has to reach this server.`);
  }
  // A Slack app has to exist before it has tokens, so its manifest needs no config.
  const text = adapter
    ? await adapter.setUp()
    : (await import('../../channels/slack/manifest.ts')).slackManifest(config.public_url);
  print(options, { platform, text }, () => [text]);
}

/** The key whose presence means that the platform calls us. */
const HTTP_KEYS: Record<Platform, string> = {
  slack: 'signing_secret',
  discord: 'public_key',
  telegram: 'secret_token',
  relay: 'url',
};

interface VerifyOptions extends GlobalOptions {
  timeout: string;
  identity?: string;
  addr: string;
  publicUrl?: string;
}

const USAGE = 2;

export async function verifyRelay(options: VerifyOptions, url: string): Promise<number> {
  const given = setting('TOLLGATE_RELAY_SECRET');
  const config = given ? undefined : (await loadConfig(placesOf(options))).config;
  const secret = given ?? config?.channels.relay?.secret;
  const address = URL.parse(`http://${options.addr.replace(/^:/, '127.0.0.1:')}`);
  const areAddresses = [url, options.publicUrl ?? url].every((one) => WebAddress.safeParse(one).success);
  if (!secret || !address || !areAddresses || !Duration.safeParse(options.timeout).success) {
    process.stderr.write(
      'Give the relay’s URL, --addr as host:port, --timeout as a duration, and the secret in TOLLGATE_RELAY_SECRET or tollgate.yaml.\n',
    );
    return USAGE;
  }
  const identity =
    options.identity ??
    Object.values(config?.members ?? {}).find((member) => member.relay)?.relay ??
    'probe@example.com';
  const { verifyRelay: verify } = await import('../../channels/relay/verify.ts');
  const listener = await listen(address.hostname, Number(address.port));
  const public_url = options.publicUrl?.replace(/\/+$/, '') ?? listener.url;
  const result = await verify({
    url,
    secret,
    identity,
    public_url,
    timeout_ms: milliseconds(options.timeout),
    serve: listener.serve,
  }).finally(listener.close);
  print(options, result, () => [
    ...table(
      ['CHECK', 'RESULT', ''],
      result.checks.map(({ check, ok, note = '' }) => [check, ok ? 'ok' : 'FAILED', note]),
    ),
    '',
    `The relay ${result.conformant ? 'conforms' : 'does not conform'} to ${result.protocol}.`,
  ]);
  return result.conformant ? 0 : 1;
}
