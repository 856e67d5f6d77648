import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { parseConfig } from '../../core/config/parse.ts';
import { addressRules } from '../../tools/egress/addresses.ts';
import { destinations } from '../../tools/egress/destinations.ts';
import { checkedLookup } from '../../tools/egress/dispatchers.ts';

// Nothing here opens a socket.

const PUBLIC = ['8.8.8.8', '172.32.0.1', '2606:4700::1111', '::ffff:8.8.8.8', '64:ff9b::808:808'];
const PRIVATE = ['127.0.0.1', '0.0.0.0', '10.1.2.3', '172.31.0.1', '192.168.0.1', '100.64.0.1', '::1', '::', 'fd12::1'];
const LINK_LOCAL = ['169.254.0.9', 'fe80::1', 'fe80::1%eth0', '::ffff:a9fe:9', '64:ff9b::a9fe:9'];
const ALL = [...PUBLIC, ...PRIVATE, ...LINK_LOCAL];

it.each([
  ['api.example.com', [], PUBLIC],
  ['internal.example.com', [], PUBLIC],
  ['localhost', [], [...PUBLIC, ...PRIVATE]],
  ['ollama', [], [...PUBLIC, ...PRIVATE]],
  ['crm.tools.svc.cluster.local', [], [...PUBLIC, ...PRIVATE]],
  ['a.corp.example.com', ['*.corp.example.com'], [...PUBLIC, ...PRIVATE]],
  ['acorp.example.com', ['*.corp.example.com'], PUBLIC],
  ['api.example.com', ['10.0.0.0/8', 'fd12::1'], [...PUBLIC, '10.1.2.3', 'fd12::1']],
  ['api.example.com', ['fe80::/10'], [...PUBLIC, 'fe80::1', 'fe80::1%eth0']],
])('lets %s, with egress.private %j, resolve only where it should', (name, entries, expected) => {
  expect(ALL.filter((address) => addressRules(entries).mayResolve(name, address))).toEqual(expected);
});

it('judges an IPv4 address alike however IPv6 writes it', async () => {
  const { mayFollow } = addressRules(['10.9.0.0/16']);
  const first = fc.constantFrom(0, 8, 10, 100, 127, 169, 172, 192, 198, 240);
  const alike = fc.property(first, fc.ipV4(), (octet, rest) => {
    const address = rest.replace(/^\d+/, String(octet));
    return ['::ffff:', '64:ff9b::'].every((prefix) => mayFollow(prefix + address) === mayFollow(address));
  });
  await fc.assert(alike, { seed: 8, numRuns: 500 });
});

it('hands a socket only the answers that pass', async () => {
  const answers = (addresses: string[], all: boolean) => {
    const found = addresses.map((address) => ({ address, family: 4 }));
    const lookup = checkedLookup(addressRules([]), ((_name, _options, done) => done(null, found)) as any);
    return new Promise((resolve) => lookup('api.example.com', { all }, (error, given) => resolve(error ?? given)));
  };
  expect(await answers(['10.0.0.1', '8.8.8.8'], true)).toEqual([{ address: '8.8.8.8', family: 4 }]);
  expect(await answers(['10.0.0.1', '8.8.8.8'], false)).toBe('8.8.8.8');
  expect(await answers(['10.0.0.1'], true)).toMatchObject({ kind: 'invalid' });
});

const { config } = parseConfig(
  `
  http: { allow: [api.example.com, "127.0.0.1:5701"] }
  models: { default: { provider: anthropic, model: small, api_key: k } }
  mcp: { crm: { url: "http://127.0.0.1:5702/mcp", oauth: { issuer: "https://sso.internal/realm" } } }
  channels: { relay: { url: "http://127.0.0.1:5703/hitl", secret: a-long-enough-secret } }
  egress: { private: [10.9.0.0/16, keys.internal] }`,
  {},
);

it.each([
  ['http://127.0.0.1:5701/a', 'http callback'],
  ['https://api.example.com/a', 'http callback oauth'],
  ['https://api.anthropic.com/v1/messages', 'model embedding oauth'],
  ['http://api.anthropic.com/v1/messages', ''],
  ['http://127.0.0.1:5702/token', 'mcp oauth'],
  ['http://127.0.0.1:5703/hitl', 'relay'],
  ['https://sso.internal/token', 'oauth'],
  ['https://keys.internal/token', 'oauth'],
  ['https://10.9.0.1/token', 'oauth'],
  ...['other.internal', 'localhost.', 'vault', '10.8.0.1', '0x7f.1', '[::ffff:127.0.0.1]', '169.254.0.9'].map(
    (host) => [`https://${host}/token`, ''],
  ),
  ['https://me:pw@api.example.com/', ''],
  ['file:///etc/hosts', ''],
])('opens %s to "%s" alone', (url, expected) => {
  const check = destinations(config, addressRules(config.egress.private));
  const open = ['http', 'callback', 'model', 'embedding', 'mcp', 'oauth', 'relay'].filter((purpose: any) => {
    try {
      return check(purpose, url);
    } catch {
      return false;
    }
  });
  expect(open.join(' ')).toBe(expected);
});

it.each(['10.0.0.0/33', 'api.example.com:443', 'https://example.com', '10.0.0'])('refuses %s as private', (entry) => {
  expect(() => parseConfig(`egress: { private: ["${entry}"] }`, {})).toThrow('egress.private[0]');
});

describe('the source', () => {
  const SERVER = ['core', 'store', 'tools', 'services', 'channels', 'api', 'activities', 'workflows', 'workers'];
  /** What is the operator's own, and carries no request of a tenant's. */
  const EXEMPT = {
    'tools/embeddings/local-thread.ts': 'downloads the local model',
    'tools/processes/watchdog.ts': 'watches the pipe to its parent process',
    'tools/sealing/aws-kms.ts': 'asks the key provider',
    'tools/sealing/vault.ts': 'asks the key provider',
    'workers/telemetry/metrics.ts': 'reads the Temporal SDK’s metrics on loopback',
    'workers/temporal/binary.ts': 'downloads Temporal',
    'workers/temporal/embedded-process.ts': 'probes its own Temporal server',
  };
  const NETWORK = `'(?:(?:node:)?(?:https?|http2|net|tls|dgram)|undici|axios|got|ky|node-fetch|ws|@aws-sdk/[\\w-]+)'`;
  const HARMLESS = /\b(createServer|IncomingMessage|ServerResponse|STATUS_CODES|isIP|BlockList)\b|[{},\s]/g;
  /** Each falls back on the global `fetch` unless it is given another. */
  const CLIENT = /\b(create(Anthropic|OpenAI\w*)|new \w*(Http|HTTP|SSE)\w*Transport|discover\w+Metadata)\(/;

  function opensItsOwnWay(source: string): boolean {
    const code = source.replace(/^\s*(\/\/|\/?\*).*$/gm, '');
    const imported = [...code.matchAll(new RegExp(`^import (?!type )([^;]*?) from ${NETWORK}`, 'gm'))];
    return (
      imported.some(([, names]) => names.replace(HARMLESS, '') !== '') ||
      new RegExp(`(import|require|getBuiltinModule)\\(${NETWORK}`).test(code) ||
      /(?<![\w.#])fetch\(|global\w*\.fetch|(:|=|\?\?) fetch\b|new (WebSocket|EventSource)\(/.test(code) ||
      (CLIENT.test(code) && !/\begress\b/.test(code))
    );
  }

  it.each([
    'await fetch(url)',
    'globalThis.fetch(url)',
    'client({ send: fetch })',
    'new WebSocket(url)',
    "import { request } from 'node:https'",
    "import net from 'node:net'",
    "await import('undici')",
    'createAnthropic({ apiKey })',
  ])('is noticed if it holds %s', (line) => expect(opensItsOwnWay(line)).toBe(true));

  it('makes requests only through tools/egress', () => {
    const files = SERVER.flatMap((folder) =>
      readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name))),
    ).filter((file) => file.endsWith('.ts') && !file.startsWith('tools/egress/'));
    expect(files.filter((file) => opensItsOwnWay(readFileSync(file, 'utf8'))).sort()).toEqual(
      Object.keys(EXEMPT).sort(),
    );
  });
});
