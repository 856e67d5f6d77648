import { spawn, spawnSync } from 'node:child_process';
import { once, setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import autocannon from 'autocannon';
import { mcpClient } from '../test/gate/agents.ts';
import { createDatabase, POSTGRES_URL } from '../test/support/postgres.ts';
import { MAIN, Server } from '../test/support/server.ts';
import { median, sampled, timed } from './measure.ts';

type Measure = () => Promise<number>;

/** What an outside agent pays for the gate. Each side is measured in turn with what it is held against. */
export async function gate() {
  const server = await Server.start(
    {
      members: { coder: { role: 'agent' } },
      mcp: { docs: { command: 'mcp-server-filesystem', args: ['./docs'], preset: 'filesystem' } },
      tools: [
        { match: 'Read', effect: 'read' },
        { match: 'refund', when: 'args.amount < 50', effect: 'write', risk: 'low' },
      ],
      approval_policy: { auto_approve: [{ risk: 'low', tool: 'refund' }] },
    },
    { prepare: (server) => server.write('docs/note.txt', 'hello') },
  );
  try {
    return { ...(await throughput(server)), ...(await gateway(server)), ...(await hook(server)) };
  } finally {
    await server.remove();
  }
}

async function compare(rounds: number, warmUp: number, baseline: string, theirs: Measure, ours: Measure) {
  const pairs = (await sampled(warmUp + rounds, async () => [await theirs(), await ours()])).slice(warmUp);
  const [without, withGate] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  const [ratio, added] = [withGate / without, withGate - without].map((value) => Number(value.toFixed(2)));
  return { tollgate: withGate, baseline: without, ratio, added, 'the baseline is': baseline };
}

async function throughput(server: Server) {
  const env = { DATABASE_FILE: join(server.folder, 'bare.db'), DATABASE_URL: POSTGRES_URL && (await createDatabase()) };
  const bare = spawn(process.execPath, ['bench/peers/one-insert.js'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const bareUrl = String(await once(bare.stdout, 'data')).trim();
  const headers = { authorization: `Bearer ${await server.tokenOf('coder')}`, 'content-type': 'application/json' };
  let allowed = 0;
  const load = (url: string, tool: string) => async () => {
    const result = await autocannon({
      ...{ url: `${url}/gate/tool-call`, method: 'POST', headers, connections: 64, duration: 4 },
      body: JSON.stringify({ tool, args: { order: 'A-1001', amount: 12 }, agent: 'bench', run_id: 'one' }),
      verifyBody: (body: string) => body.includes('"decision":"allow"'),
    });
    if (result.errors + result.non2xx + result.mismatches > 0) throw new Error(`${url} did not allow every call.`);
    if (url === server.url) allowed += result['2xx'];
    return result['2xx'] / result.duration;
  };
  const against = (tool: string) => compare(3, 1, 'Express, one INSERT', load(bareUrl, tool), load(server.url, tool));
  try {
    const results = {
      'listed reads a second': await against('Read'),
      'auto-approved writes a second': await against('refund'),
    };
    const { items } = await server.admin.receipts.list({ cursor: String(allowed - 1), limit: 1 });
    if (items.length === 0) throw new Error('Some answers have no receipt.');
    return results;
  } finally {
    bare.kill();
  }
}

async function gateway(server: Server) {
  // The stock client adds a listener to one signal for each request, and Node would warn of every one.
  setMaxListeners(0);
  const folder = join(server.folder, 'docs');
  const direct = new Client({ name: 'bench', version: '1' });
  await direct.connect(
    new StdioClientTransport({ command: 'node_modules/.bin/mcp-server-filesystem', args: [folder], stderr: 'ignore' }),
  );
  const read = (client: Client, name: string) => () =>
    timed(async () => {
      const { isError } = await client.callTool({ name, arguments: { path: join(folder, 'note.txt') } });
      if (isError) throw new Error(`${name} failed.`);
    });
  const results = {};
  for (const [era, mode] of Object.entries({ 2025: undefined, 2026: 'auto' })) {
    const client = await mcpClient(server, 'coder', { mode });
    results[`gateway read, ${era} protocol, ms`] = await compare(
      ...([1000, 500, 'the same server over stdio'] as const),
      read(direct, 'read_text_file'),
      read(client, 'docs.read_text_file'),
    );
    await client.close();
  }
  await direct.close();
  return results;
}

async function hook(server: Server) {
  const env = { TOLLGATE_URL: server.url, TOLLGATE_API_TOKEN: await server.tokenOf('coder') };
  const input = JSON.stringify({ session_id: 'one', tool_name: 'Read', tool_input: { file_path: 'note.txt' } });
  const node =
    (...args: string[]) =>
    () =>
      timed(() => {
        const { status, stdout } = spawnSync(process.execPath, args, { env, input, encoding: 'utf8' });
        if (status !== 0 || stdout !== '') throw new Error('The hook did not allow the call.');
      });
  const [empty, allowed] = [node('-e', ''), node(MAIN, 'hook', 'claude-code')];
  return { 'allowed hook, ms': await compare(40, 3, 'an empty Node process', empty, allowed) };
}
