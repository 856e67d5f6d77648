// Five people send one message to a real Tollgate server. Each claim is checked before it is printed.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import getPort from 'get-port';
import { Tollgate } from 'tollgate';
import { NOTES, PROFILES, QUESTION } from './company.ts';
import { startStandIns } from './stand-ins.ts';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const interrupted = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort());

const world = await startStandIns();
const folder = mkdtempSync(join(tmpdir(), 'tollgate-acme-'));
copyFileSync(here('tollgate.yaml'), join(folder, 'tollgate.yaml'));
const port = String(await getPort({ host: '127.0.0.1' }));
const [url, token] = [`http://127.0.0.1:${port}`, randomUUID()];
// The demo keeps to a store and a Temporal server of its own, whatever this shell points at.
const inherited = Object.entries(process.env).filter(([name]) => !/^(TEMPORAL_|TOLLGATE_(?!TEMPORAL_BIN))/.test(name));
const env = { ...Object.fromEntries(inherited), ...world.env, TOLLGATE_API_TOKEN: token, TOLLGATE_URL: url };
const tollgate = (...args: string[]) =>
  spawn(process.execPath, [here('../../dist/cli/main.js'), ...args], {
    ...{ cwd: folder, env: { ...env, TOLLGATE_LOG_LEVEL: 'error' } },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
const server = tollgate('serve', '--port', port);
const stopped = once(server, 'close');
const admin = new Tollgate({ url, token });

async function until<T>(what: string, look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 180_000; Date.now() < deadline && server.exitCode === null;) {
    const found = await look();
    if (found) return found;
    await sleep(100, undefined, { signal: interrupted.signal });
  }
  throw new Error(`The demo waited in vain for ${what}.`);
}

const shownTo = (slack: string): string[] =>
  world.posts.filter(({ channel }) => channel === slack).map(({ text }) => text);
const list = (names: string[]): string => names.join(', ') || 'none';
const everyNote = Object.values(NOTES).flatMap(({ texts }) => texts);
const notesIn = (text: string): string[] => everyNote.filter((note) => text.includes(note));

async function sendAll(): Promise<void> {
  for (const { slack } of PROFILES) assert.equal(await world.deliver(url, slack, QUESTION), 200);
}

async function demo(): Promise<void> {
  await until('the server', () =>
    fetch(`${url}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  for (const [member, { department, texts }] of Object.entries(NOTES)) {
    const { memory } = new Tollgate({ url, token: (await admin.tokens.create(member)).token });
    for (const text of texts) await memory.add({ text, scope: `department:${department}` });
  }
  console.log(`Five people ask in Slack: "${QUESTION}"`);
  await sendAll();
  await until('five replies', () => PROFILES.every(({ slack }) => shownTo(slack).length > 0));

  // Finance's two calls need not reach their gates at the same moment.
  const receipts = await until('two approvals', async () => {
    const { items } = await admin.conversations.receipts({ platform: 'slack' });
    return items.some(({ approvals }) => approvals.length === 2) ? items : undefined;
  });
  for (const { member, slack, offered, used, blocked } of PROFILES) {
    const { tools, memory, status, run_id } = receipts.find(({ principal }) => principal.member === member)!;
    const theirs = NOTES[member]!.texts;
    assert.deepEqual(
      [tools.offered, tools.used, tools.blocked_by_approval],
      [offered, used, blocked].map((names) => names.toSorted()),
    );
    assert.deepEqual(
      [memory.returned.length, memory.hidden_by_scope],
      [theirs.length, everyNote.length - theirs.length],
    );
    const requests = world.requests.filter(({ words }) => words.includes(`talking with ${member}.`));
    assert.ok(requests.length > 0);
    for (const { words, tools } of requests) assert.deepEqual([notesIn(words), tools], [theirs, offered.length]);
    assert.deepEqual(notesIn(shownTo(slack).join('\n')), blocked.length > 0 ? [] : theirs);
    console.log(`\n${member} (${slack}): ${status}, ${run_id}`);
    console.log(`  memory   ${memory.returned.length} shown, ${memory.hidden_by_scope} hidden by scope`);
    console.log(`  offered  ${list(tools.offered)} (${tools.hidden_by_scope.length} hidden)`);
    console.log(`  used     ${list(tools.used)}\n  blocked  ${list(tools.blocked_by_approval)}`);
    for (const line of shownTo(slack).join('\n').split('\n')) console.log(`  > ${line}`);
  }

  const { items: pending } = await admin.approvals.pending();
  assert.deepEqual(
    pending.map(({ requested_by }) => requested_by),
    ['finance', 'finance'],
  );
  assert.ok(pending.every(({ tool }) => !world.calls.includes(tool)));
  console.log('\nFinance’s two calls wait for the controller. Neither was made.');

  await sendAll();
  const turns = (await admin.conversations.list()).items.map((conversation) => conversation.turns);
  assert.deepEqual([turns, (await admin.runs.list()).items.length], [[1, 1, 1, 1, 1], 5]);
  console.log('Slack delivered all five messages again. That started nothing.');

  const chain = (await admin.receipts.list()).items.map(({ args_hash }) => args_hash);
  assert.equal(receipts.filter(({ hash }) => chain.includes(hash)).length, 5);
  writeFileSync(join(folder, 'key.pem'), (await admin.receipts.keys()).items.map((key) => key.public_key).join(''));
  for (const command of ['export --out receipts.jsonl', 'verify receipts.jsonl --key key.pem'])
    assert.deepEqual(await once(tollgate('audit', ...command.split(' ')), 'close'), [0, null]);
  console.log('Five governance receipts are in the signed chain, and the chain verifies.');

  if (!process.argv.includes('--keep')) return;
  console.log(`\nLook around as the controller, then press Ctrl-C:\n${(await admin.sessions.link('controller')).url}`);
  await Promise.race([once(interrupted.signal, 'abort'), stopped]);
}

try {
  await demo();
} finally {
  server.kill();
  await stopped;
  await world.stop();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
