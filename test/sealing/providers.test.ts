import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { parseConfig } from '../../core/config/parse.ts';
import { Provider } from '../../core/sealing/settings.ts';
import { rewrapKeys } from '../../services/sealing/keys.ts';
import { masterKey } from '../../tools/sealing/masters.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';
import { ADMIN, run, sealedStores } from './sealed.ts';

// The AWS client must find all that it needs here, and never look further.
Object.assign(process.env, {
  ...{ AWS_ACCESS_KEY_ID: 'AKIDTEST', AWS_SECRET_ACCESS_KEY: 'test', AWS_EC2_METADATA_DISABLED: 'true' },
  ...{ AWS_CONFIG_FILE: '/dev/null', AWS_SHARED_CREDENTIALS_FILE: '/dev/null' },
});
delete process.env.AWS_PROFILE;

/** With the path of a `vault` or `bao` program here, Vault's tests run against that. */
const VAULT_BIN = process.env.TOLLGATE_TEST_VAULT_BIN;
const TOKEN = 'the-vault-token';

const s = sealedStores();
let world: Awaited<ReturnType<typeof startWorld>>, address: string, vault: ReturnType<typeof spawn>;
const master = (provider: object) => masterKey(Provider.parse(provider), s.folder);
const kms = (key_id = 'alias/tollgate') => master({ aws_kms: { key_id, region: 'eu-west-1', endpoint: world.url } });
const transit = (more = {}) => master({ vault: { address, key: 'tollgate', token: TOKEN, ...more } });
const askVault = (path: string, body = {}) =>
  fetch(`${address}/v1/${path}`, { method: 'POST', headers: { 'x-vault-token': TOKEN }, body: JSON.stringify(body) });

/** What the stand-ins have encrypted, by the blob that they gave for it. */
const kept = new Map<string, { key: string; context: string; plaintext: string }>();
function keep(prefix: string, entry) {
  const blob = prefix + Buffer.from(randomUUID()).toString('base64');
  kept.set(blob, entry);
  return blob;
}

function serveKms() {
  world.on('/', ({ headers, json: { KeyId, Plaintext, CiphertextBlob, EncryptionContext } }, response) => {
    const refuse = (__type: string) => ((response.statusCode = 400), { __type, message: 'No.' });
    const context = JSON.stringify(Object.entries(EncryptionContext ?? {}).sort());
    if (KeyId === 'alias/denied') return refuse('AccessDeniedException');
    if (headers['x-amz-target'] === 'TrentService.Encrypt')
      return { KeyId, CiphertextBlob: keep('', { key: KeyId, context, plaintext: Plaintext }) };
    const entry = kept.get(CiphertextBlob);
    if (entry?.context !== context) return refuse('InvalidCiphertextException');
    return KeyId && entry.key !== KeyId ? refuse('IncorrectKeyException') : { KeyId, Plaintext: entry.plaintext };
  });
}

function serveVault() {
  address = world.url;
  for (const action of ['encrypt', 'decrypt']) {
    world.on(`/v1/transit/${action}/tollgate`, ({ headers, text }, response) => {
      const refuse = (status: number, error: string) => ((response.statusCode = status), { errors: [error] });
      if (headers['x-vault-token'] !== TOKEN) return refuse(403, 'permission denied');
      const { plaintext, ciphertext, associated_data: context } = JSON.parse(text);
      if (action === 'encrypt') return { data: { ciphertext: keep('vault:v1:', { context, plaintext }) } };
      const entry = kept.get(ciphertext);
      if (entry?.context === context) return { data: { plaintext: entry.plaintext } };
      return refuse(400, 'cipher: message authentication failed');
    });
  }
}

async function startVault() {
  const host = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
  address = `http://${host}`;
  const options = ['-dev', '-dev-no-store-token', `-dev-root-token-id=${TOKEN}`, `-dev-listen-address=${host}`];
  vault = spawn(VAULT_BIN, ['server', ...options], { stdio: 'ignore', env: { HOME: s.folder } });
  await eventually(async () => (await askVault('sys/mounts/transit', { type: 'transit' })).ok);
  await askVault('transit/keys/tollgate');
}

beforeAll(async () => {
  world = await startWorld();
  serveKms();
  await (VAULT_BIN ? startVault() : serveVault());
});
afterAll(async () => {
  world.close();
  if (vault?.kill()) await once(vault, 'exit');
});

it('moves a store from a key file to KMS, to Vault and back, and asks neither anything once started', async () => {
  let previous = s.master;
  await (await s.open()).write((tx) => tx.runs.add(run('a', { card: 'visa' }), 1));
  for (const next of [await kms(), await transit(), s.newMaster()]) {
    await rewrapKeys({ store: await s.open({ masters: [next, previous] }) }, ADMIN);
    await expect(s.open({ masters: [previous] })).rejects.toThrow(`It was wrapped by ${next.name}`);
    const store = await s.open({ masters: [(previous = next)] });
    const asked = world.requests.length;
    await store.write((tx) => tx.emit('run.started', {}));
    expect((await store.read.runs.find('a')).input).toEqual({ card: 'visa' });
    expect(world.requests).toHaveLength(asked);
  }
});

it.each([
  ['KMS', kms, 'InvalidCiphertextException'],
  ['Vault', transit, 'message authentication failed'],
])('binds a key wrapped by %s to its tenant', async (_, open, message) => {
  const [provider, secret] = [await open(), Buffer.alloc(32, 7)];
  const context = { tollgate_tenant: 'ten_a', tollgate_key_version: '1' };
  const wrapped = await provider.wrap(secret, context);
  expect((await provider.unwrap(wrapped, context)).equals(secret)).toBe(true);
  await expect(provider.unwrap(wrapped, { ...context, tollgate_tenant: 'ten_b' })).rejects.toThrow(message);
});

it('signs its requests to KMS, sends the encryption context, and names a refusal', async () => {
  const { tenant_id } = await s.open({ masters: [await kms()] });
  const { headers, json } = world.calls('/').at(-1);
  expect(headers.authorization).toMatch(/Credential=AKIDTEST\/\d+\/eu-west-1\/kms\//);
  expect(json.EncryptionContext).toEqual({ tollgate_tenant: tenant_id, tollgate_key_version: '1' });
  await expect(s.open({ masters: [await kms('alias/denied')] })).rejects.toThrow('alias/denied: AccessDeniedException');
  await expect(s.open({ masters: [await kms('alias/other')] })).rejects.toThrow('IncorrectKeyException');
});

it('reads Vault’s token file at each use, and names a refusal without the token', async () => {
  const masters = [await transit({ token: undefined, token_file: 'vault-token' })];
  const attempts = [
    ['an-expired-token', /Vault answered 403 .*permission denied/],
    ['two\nlines', /characters that no token has/],
  ] as const;
  for (const [token, message] of attempts) {
    writeFileSync(join(s.folder, 'vault-token'), token);
    const error = await s.open({ masters }).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain(token);
  }
  writeFileSync(join(s.folder, 'vault-token'), `${TOKEN}\n`);
  await s.open({ masters });
});

it('follows no redirect from Vault, and says when it hangs up', async () => {
  world.on(
    '/v1/moved/encrypt/tollgate',
    (_, response) => void response.writeHead(307, { location: '/elsewhere' }).end(),
  );
  world.on('/v1/down/encrypt/tollgate', (_, response) => void response.destroy());
  const opening = async (mount: string) => s.open({ masters: [await transit({ address: world.url, mount })] });
  await expect(opening('moved')).rejects.toThrow('Vault answered 307');
  await expect(opening('down')).rejects.toThrow(`${world.url} cannot be reached`);
  expect(world.calls('/elsewhere')).toEqual([]);
});

it.each([
  ['{}', 'Give one of'],
  ['{ key_file: a, aws_kms: { key_id: b } }', 'Give one of'],
  ['{ key_file: a, previous: [{}] }', 'Give one of'],
  ['{ key_file: a, search: plain }', 'sealing.search'],
  ['{ vault: { address: "http://vault.example.com", key: k, token: t } }', 'must be https://'],
  ['{ vault: { address: "https://vault.example.com", key: ../sys, token: t } }', 'sealing.vault.key'],
  ['{ vault: { address: "https://vault.example.com", key: k } }', '`token` or `token_file`'],
])('refuses the settings %s', (settings, message) => {
  expect(() => parseConfig(`sealing: ${settings}`, {})).toThrow(message);
});

it('refuses a team’s own activities until the config accepts what Temporal will hold', () => {
  const config = (accepted: string) =>
    `{ functions: { billing: { task_queue: q, activities: [pay] } }, sealing: { key_file: a, unsealed_activities: [${accepted}] } }`;
  expect(() => parseConfig(config(''), {})).toThrow('list billing in sealing.unsealed_activities');
  expect(parseConfig(config('billing'), {}).config.sealing.search).toBe('encrypted_rerank');
});
