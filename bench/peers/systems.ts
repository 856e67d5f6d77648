import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import getPort from 'get-port';
import { request } from 'undici';
import { USER_FOLDERS } from '../../dist/workers/config/places.js';
import { startPostgres } from '../../scripts/postgres.js';
import { Server } from '../../test/support/server.ts';
import { eventually } from '../../test/support/wait.ts';
import { n8nWorkflow } from './n8n.ts';

/** Other products are installed outside the project, once. */
function installed(name: string, packages: string[], env = process.env): string {
  const folder = join(process.env.BENCH_CACHE ?? join(USER_FOLDERS.cache, 'bench'), name);
  if (!existsSync(join(folder, 'node_modules')))
    execFileSync('npm', ['install', '--ignore-scripts', '--prefix', folder, ...packages], { env, stdio: 'inherit' });
  return folder;
}

/** Starts a program, and gives the function that ends it. */
async function serving(probe: () => Promise<unknown>, command: string, args: string[], env = {}) {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: 'ignore' });
  const ended = once(child, 'exit');
  await eventually(probe, 180_000);
  return () => (child.kill('SIGKILL'), ended);
}

export const configFor = (world) => ({ http: { allow: [new URL(world.url).host] } });

export async function tollgate(world, sizes: number[], server?: Server) {
  server ??= await Server.start(configFor(world));
  for (const reads of sizes) {
    const steps = Array.from({ length: reads }, (_, n) => ({
      id: `read${n}`,
      tool: 'http.get',
      args: { url: `${world.url}/read` },
    }));
    const write = { id: 'write', tool: 'http.post', args: { url: `${world.url}/write/\${{ input.key }}` } };
    await server.admin.automations.save(`r${reads}`, {
      name: `r${reads}`,
      inputs: { key: { type: 'string' } },
      steps: [...steps, write],
    });
  }
  const headers = { authorization: `Bearer ${server.token}` };
  const stopping = new AbortController();
  // With no chat to post to, hearing of an approval and fetching it stands for its card.
  async function showCard(url: string) {
    const { args }: any = await (await request(url, { headers })).body.json();
    world.news.emit(`card ${args.url.split('/').at(-1)}`, `${url}/decision`);
  }
  void (async () => {
    for await (const { approval_id } of server.admin.events.stream(
      { type: 'approval.requested', cursor: '0' },
      stopping.signal,
    )) {
      void showCard(`${server.url}/approvals/${approval_id}`);
    }
  })();
  return {
    headers,
    startAt: (reads) => `${server.url}/automations/r${reads}/runs`,
    stop: () => (stopping.abort(), server.remove()),
  };
}

async function plainServer(script: string, world, env: object, afterwards: () => unknown) {
  const port = await getPort();
  const url = `http://127.0.0.1:${port}`;
  const stop = await serving(() => fetch(url), process.execPath, [script], { ...env, PORT: port, WORLD: world.url });
  return { startAt: (reads) => `${url}/start/${reads}`, stop: () => stop().then(afterwards) };
}

/** A workflow written by hand, on the Temporal CLI's server with the same durability as Tollgate's. */
async function temporal(style: string, world) {
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'tollgate-bench-')), await getPort()];
  const binary = process.env.TOLLGATE_TEMPORAL_BIN;
  const flags = `--headless --port ${port} --sqlite-pragma journal_mode=WAL --sqlite-pragma synchronous=FULL`.split(
    ' ',
  );
  const stopTemporal = await serving(
    async () => execFileSync(binary, ['workflow', 'count', '--address', `127.0.0.1:${port}`], { stdio: 'pipe' }),
    binary,
    [
      'server',
      'start-dev',
      ...flags,
      '--db-filename',
      join(folder, 'db'),
      '--dynamic-config-value',
      'history.transferProcessorMaxPollRPS=1000',
    ],
  );
  const cleanUp = () => stopTemporal().then(() => rmSync(folder, { recursive: true }));
  return {
    ...(await plainServer('bench/peers/temporal.js', world, { STYLE: style, TEMPORAL: `127.0.0.1:${port}` }, cleanUp)),
    isSlow: style === 'textbook',
  };
}

/** A library that keeps its state in PostgreSQL, behind Express. */
const library = (name: string, packages: string[]) => async (world) => {
  const folder = installed(name, [...packages, 'express@5']);
  for (const file of [`${name}.js`, 'front.js']) copyFileSync(join('bench/peers', file), join(folder, file));
  execFileSync('npm', ['pkg', 'set', 'type=module', '--prefix', folder]);
  const postgres = await startPostgres();
  return plainServer(join(folder, `${name}.js`), world, { DATABASE: postgres.url }, postgres.remove);
};

/** It needs Node 24: set N8N_NODE to the folder that holds one. */
async function n8n(world, sizes: number[]) {
  const [postgres, port, home] = [
    await startPostgres(),
    await getPort(),
    mkdtempSync(join(tmpdir(), 'tollgate-bench-')),
  ];
  const env = {
    ...{ ...process.env, PATH: `${process.env.N8N_NODE ?? ''}:${process.env.PATH}`, N8N_USER_FOLDER: home },
    ...{
      N8N_HOST: '127.0.0.1',
      N8N_LISTEN_ADDRESS: '127.0.0.1',
      N8N_PORT: String(port),
      N8N_DISABLED_MODULES: 'mcp-registry',
    },
    ...{ DB_TYPE: 'postgresdb', DB_POSTGRESDB_HOST: '127.0.0.1', DB_POSTGRESDB_PORT: new URL(postgres.url).port },
    ...{ DB_POSTGRESDB_DATABASE: 'postgres', DB_POSTGRESDB_POOL_SIZE: '10', N8N_LICENSE_AUTO_RENEW_ENABLED: 'false' },
    ...Object.fromEntries(
      ['DIAGNOSTICS', 'VERSION_NOTIFICATIONS', 'TEMPLATES', 'COMMUNITY_PACKAGES'].map((name) => [
        `N8N_${name}_ENABLED`,
        'false',
      ]),
    ),
  };
  const program = join(installed('n8n', ['n8n@2.39.10'], env), 'node_modules/.bin/n8n');
  writeFileSync(join(home, 'workflows.json'), JSON.stringify(sizes.map((reads) => n8nWorkflow(world.url, reads))));
  execFileSync(program, ['import:workflow', '--input', join(home, 'workflows.json')], { env, stdio: 'ignore' });
  for (const reads of sizes) execFileSync(program, ['publish:workflow', '--id', `r${reads}`], { env, stdio: 'ignore' });

  const startAt = (reads: number) => `http://127.0.0.1:${port}/webhook/r${reads}`;
  // A GET says whether a POST hook is registered, without starting a run.
  const registered = async (reads: number) => (await (await fetch(startAt(reads))).text()).includes('Did you mean');
  const stop = await serving(
    async () => (await Promise.all(sizes.map(registered))).every(Boolean),
    program,
    ['start'],
    env,
  );
  return {
    startAt,
    isSlow: true,
    stop: () => stop().then(() => (postgres.remove(), rmSync(home, { recursive: true }))),
  };
}

export const SYSTEMS = {
  tollgate,
  floor: (world) => temporal('floor', world),
  textbook: (world) => temporal('textbook', world),
  dbos: library('dbos', ['@dbos-inc/dbos-sdk@5.3.0']),
  langgraph: library('langgraph', [
    '@langchain/langgraph@1.7.5',
    '@langchain/core@1',
    '@langchain/langgraph-checkpoint-postgres@1',
  ]),
  n8n,
};
