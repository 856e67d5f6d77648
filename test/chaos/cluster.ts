import { spawn } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, mkdtempSync, openSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startPostgres } from '../../scripts/postgres.js';
import { ensureTemporal } from '../../workers/temporal/binary.ts';
import { Link, quietPort } from './proxy.ts';

const HOST = '127.0.0.1';
const START_MS = 180_000;
/** Signals go out at once. The rest is read in fewer, larger batches, as this server has one database connection. */
const TEMPORAL_SETTINGS = [
  'history.transferProcessorMaxPollRPS=1000',
  'history.visibilityProcessorMaxPollRPS=2',
  'history.visibilityTaskBatchSize=1000',
  'history.timerProcessorMaxPollRPS=5',
  'history.timerTaskBatchSize=1000',
];

/** A process that is started again after each kill, as a supervisor would. */
export class Supervised {
  /** How it ended each time that nobody had killed it. */
  readonly crashes: string[] = [];
  #child?: ChildProcess;
  #isServing = false;
  #isRetired = false;

  constructor(
    readonly name: string,
    private readonly folder: string,
    private readonly command: string[],
    private readonly env: Record<string, string>,
    private readonly answers: () => Promise<boolean>,
  ) {}

  /** It may end while it starts, if what it needs is down just then. */
  async start(): Promise<void> {
    const deadline = Date.now() + START_MS;
    do {
      if (this.#isRetired) return;
      if (Date.now() > deadline) throw new Error(`${this.name} did not start. Its log is in ${this.folder}.`);
      if (!this.#child) this.#spawn();
      await sleep(200);
    } while (!(await this.answers().catch(() => false)) || !this.#child);
    this.#isServing = true;
  }

  #spawn(): void {
    const log = openSync(join(this.folder, `${this.name}.log`), 'a');
    const env = { PATH: process.env.PATH, HOME: this.folder, ...this.env };
    this.#child = spawn(this.command[0], this.command.slice(1), { cwd: this.folder, env, stdio: ['ignore', log, log] });
    closeSync(log);
    this.#child.once('exit', (code, signal) => {
      this.#child = undefined;
      if (!this.#isServing) return;
      this.#isServing = false;
      this.crashes.push(`${this.name} ended by itself, with ${code ?? signal}.`);
      this.start().catch((error) => this.crashes.push(error.message));
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.#child?.kill(signal);
  }

  async kill(): Promise<void> {
    this.#isServing = false;
    if (this.#child?.kill('SIGKILL')) await once(this.#child, 'exit');
  }

  retire(): Promise<void> {
    this.#isRetired = true;
    return this.kill();
  }
}

async function temporalIn(folder: string) {
  const [binary, port, httpPort] = await Promise.all([ensureTemporal(console.log), quietPort(), quietPort()]);
  const command = [
    ...[binary, 'server', 'start-dev', '--headless', '--ip', HOST, '--port', `${port}`, '--http-port', `${httpPort}`],
    ...['--log-level', 'error', '--db-filename', join(folder, 'temporal.db')],
    ...['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=FULL'],
    ...TEMPORAL_SETTINGS.flatMap((setting) => ['--dynamic-config-value', setting]),
  ];
  const answers = () => isOk(`http://${HOST}:${httpPort}/api/v1/namespaces/default`);
  return Object.assign(new Supervised('temporal', folder, command, {}, answers), { port });
}

const isOk = async (url: string) => (await fetch(url, { signal: AbortSignal.timeout(5000) })).ok;

/** Two API and two worker processes, each with links of its own to one PostgreSQL and one Temporal server. */
export async function createCluster(files: Record<string, string>, token: string) {
  const folder = mkdtempSync(join(tmpdir(), 'tollgate-chaos-'));
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text, { mode: 0o600 });
  }
  const temporal = await temporalIn(folder);
  const postgres = await startPostgres();

  async function member(role: string, n: number) {
    const [name, port] = [`${role}-${n}`, await quietPort()];
    const url = `http://${HOST}:${port}`;
    const links = {
      database: await Link.to(new URL(postgres.url).port),
      temporal: await Link.to(temporal.port),
    };
    const serve = [resolve('dist/cli/main.js'), 'serve', '--role', role, '--port', `${port}`, '--data-dir', name];
    const env = {
      TOLLGATE_API_TOKEN: token,
      TOLLGATE_DATABASE_URL: Object.assign(new URL(postgres.url), { port: links.database.port }).href,
      TEMPORAL_ADDRESS: `${HOST}:${links.temporal.port}`,
    };
    const supervised = new Supervised(name, folder, [process.execPath, ...serve], env, () => isOk(`${url}/healthz`));
    return Object.assign(supervised, { url, links });
  }
  const apis = await Promise.all([1, 2].map((n) => member('api', n)));
  const workers = await Promise.all([1, 2].map((n) => member('worker', n)));
  const members = [...apis, ...workers];

  return {
    ...{ folder, postgres, temporal, apis, workers },
    async start() {
      await temporal.start();
      await Promise.all(members.map((one) => one.start()));
    },
    crashes: () => [temporal, ...members].flatMap(({ crashes }) => crashes),
    async stop() {
      await Promise.all([temporal, ...members].map((one) => one.retire()));
      for (const { links } of members) for (const link of Object.values(links)) link.down();
      postgres.remove();
    },
  };
}
export type Cluster = Awaited<ReturnType<typeof createCluster>>;
