import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { parse } from 'yaml';
import { hashOf } from '../../core/json.ts';
import { parlour } from '../conversations/scene.ts';
import { withTemporal } from '../durability/scene.ts';
import { POSTGRES_URL } from '../support/postgres.ts';
import { ADA, plant, QuotingTelegram } from './plant.ts';

// One server's life, in order: plaintext, sealed, rotated, and then without its key.

const chat = new QuotingTelegram();
beforeAll(() => chat.start());
afterAll(() => chat.close());
const scene = parlour(() => ({
  members: { ada: { role: 'operator', telegram: chat.account(ADA) }, coder: { role: 'agent' } },
  channels: { telegram: { ...chat.config(), profile: 'trusted_team' } },
  webhooks: { orders: { scheme: 'bearer', secret: 'the-webhook-secret', key: '${{ body.order }}' } },
  tools: [{ match: 'http.post', effect: 'write' }],
  gate: { hold: '10ms' },
}));

async function restart(changes: object) {
  const { server } = scene;
  await server.kill();
  server.write('tollgate.yaml', { ...parse(server.read('tollgate.yaml')), ...changes });
  await server.boot();
}

const bytesOf = (database: string): string =>
  ['', '-wal']
    .map((end) => join(scene.server.folder, '.tollgate', database + end))
    .map((file) => (existsSync(file) ? readFileSync(file, 'latin1') : ''))
    .join();

async function dump(): Promise<string> {
  const client = new pg.Client(scene.server.env.TOLLGATE_DATABASE_URL);
  await client.connect();
  const { rows } = await client.query(`SELECT database_to_xml(true, false, '') AS dump`).finally(() => client.end());
  return rows[0].dump;
}

const textIn = (value: any): string =>
  ArrayBuffer.isView(value)
    ? Buffer.from(value as Uint8Array).toString()
    : Object(value) === value
      ? Object.values(value).map(textIn).join()
      : String(value);

const histories = () =>
  withTemporal(scene.server, async ({ workflow }) => {
    const texts = [];
    for await (const { workflowId, runId } of workflow.list())
      texts.push(textIn(await workflow.getHandle(workflowId, runId).fetchHistory()));
    expect(texts.length).toBeGreaterThan(10);
    return texts.join();
  });

async function search(secrets: string[]) {
  const among = (text: string) => secrets.filter((secret) => text.includes(secret));
  return {
    store: among(POSTGRES_URL ? await dump() : bytesOf('tollgate.db')),
    histories: among(await histories()),
    temporal: among(bytesOf('temporal/temporal.db')),
  };
}

let before: Awaited<ReturnType<typeof plant>>, after: typeof before;

it('finds every planted secret in a store that is not sealed, and a failure’s in Temporal', async () => {
  chat.tollgate = scene.server.url;
  before = await plant(scene, chat, 1);
  expect(before.secrets.length).toBeGreaterThan(35);
  expect(await search(before.secrets)).toEqual({
    store: before.secrets,
    histories: ['xqfailure1'],
    temporal: ['xqfailure1'],
  });
}, 120_000);

it('makes a key file for its owner alone, and never overwrites one', async () => {
  const { server } = scene;
  expect((await server.cli(['keys', 'generate', 'first.key'])).code).toBe(0);
  const key = server.read('first.key');
  expect(statSync(join(server.folder, 'first.key')).mode & 0o777).toBe(0o600);
  expect(await server.cli(['keys', 'generate', 'first.key'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('exists'),
  });
  expect(server.read('first.key')).toBe(key);
});

it('finds none once it is sealed, neither those nor new ones', async () => {
  await restart({ sealing: { key_file: 'first.key' } });
  after = await plant(scene, chat, 2);
  expect(await search(after.secrets)).toEqual({ store: [], histories: [], temporal: [] });
  expect((await search(before.secrets)).store).toEqual([]);
  expect(scene.server.process.stderr).toContain('Cannot send fragile');
}, 120_000);

it('rotates both keys from the command line, and old work and receipts stay good', async () => {
  const { server } = scene;
  await server.cli(['keys', 'generate', 'second.key']);
  await restart({ sealing: { key_file: 'second.key', previous: [{ key_file: 'first.key' }] } });
  expect((await server.cli(['keys', 'rewrap'])).stdout).toMatch(/1 +current +key_file \S+second\.key/);
  const rotation = await server.cli(['keys', 'rotate', '--json']);
  expect([rotation.code, rotation.json()]).toMatchObject([
    0,
    { keys: [{ version: 2, status: 'current' }], rotation: null },
  ]);

  expect([await before.wake(), await after.wake()]).toMatchObject([{ length: 1 }, { length: 1 }]);
  await server.cli(['audit', 'export', '--out', 'receipts.jsonl']);
  server.write('receipts.pub', (await server.cli(['audit', 'key'])).stdout);
  expect((await server.cli(['audit', 'verify', 'receipts.jsonl', '--key', 'receipts.pub'])).code).toBe(0);
  for (const reason of ['xqrejection1', 'xqrejection2'])
    expect(server.read('receipts.jsonl')).toContain(hashOf(reason));
}, 120_000);

it.each([
  ['without sealing', undefined, 'The store is sealed, and this process has no key'],
  ['with the old key', { key_file: 'first.key' }, 'first.key: this is not the key that wrapped it'],
  ['with its key where file.read reaches', { key_file: 'workspace/second.key' }, 'may not contain'],
])('refuses to start %s', async (_, sealing, message) => {
  await expect(restart({ sealing })).rejects.toThrow(message);
});
