import { spawn } from 'node:child_process';
import { randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import getPort from 'get-port';
import { stringify } from 'yaml';
import { Tollgate } from '../../sdk/typescript/index.ts';
import { createDatabase, POSTGRES_URL } from './postgres.ts';
import { eventually } from './wait.ts';

export const MAIN = resolve('dist/cli/main.js');

/** A user's folder, with a home of its own, in which the built `tollgate` command runs. */
export class Project {
  readonly folder = mkdtempSync(join(tmpdir(), 'tollgate-test-'));
  readonly env: Record<string, string | undefined> = {
    PATH: `${resolve('node_modules/.bin')}:${process.env.PATH}`,
    HOME: join(this.folder, 'home'),
    TOLLGATE_TEMPORAL_BIN: process.env.TOLLGATE_TEMPORAL_BIN,
  };

  /** An object is written as YAML. */
  write(file: string, content: string | Uint8Array | object): string {
    const path = join(this.folder, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(
      path,
      typeof content === 'string' || ArrayBuffer.isView(content) ? (content as string) : stringify(content),
    );
    return path;
  }

  read(file: string): string {
    return readFileSync(join(this.folder, file), 'utf8');
  }

  spawn(args: string[], env = {}) {
    const child = spawn(process.execPath, [MAIN, ...args], { cwd: this.folder, env: { ...this.env, ...env } });
    const running = {
      child,
      stdout: '',
      stderr: '',
      ended: once(child, 'close').then(([code]) => code as number | null),
    };
    child.stdout.setEncoding('utf8').on('data', (chunk) => (running.stdout += chunk));
    child.stderr.setEncoding('utf8').on('data', (chunk) => (running.stderr += chunk));
    return running;
  }

  async cli(args: string[], env = {}) {
    const running = this.spawn(args, env);
    const code = await running.ended;
    return { code, stdout: running.stdout, stderr: running.stderr, json: () => JSON.parse(running.stdout) };
  }

  /** Ends the Temporal server that a killed Tollgate left behind, if there is one. */
  killTemporal(): void {
    if (!existsSync(join(this.folder, '.tollgate/temporal.json'))) return;
    try {
      process.kill(JSON.parse(this.read('.tollgate/temporal.json')).pid, 'SIGKILL');
    } catch {
      // It has gone already.
    }
  }

  async remove(): Promise<void> {
    this.killTemporal();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A real `tollgate serve`, with its own Temporal server and store. */
export class Server extends Project {
  readonly token = `admin-${randomUUID()}`;
  url: string;
  admin: Tollgate;
  process: ReturnType<Project['spawn']>;
  readonly tokens = new Map<string, string>([['admin', this.token]]);

  /** More arguments for `serve`. */
  args: string[] = [];

  /** `prepare` may write files before the first start. */
  static async start(
    config: object = {},
    { env = {}, args = [] as string[], prepare = (server: Server): unknown => server } = {},
  ): Promise<Server> {
    const server = Object.assign(new Server(), { args });
    // Below the range that the system hands to outgoing connections, so that the port stays free across restarts.
    server.url = `http://127.0.0.1:${await getPort({ host: '127.0.0.1', port: Array.from({ length: 20 }, () => randomInt(10_000, 20_000)) })}`;
    server.admin = new Tollgate({ url: server.url, token: server.token });
    Object.assign(
      server.env,
      { TOLLGATE_API_TOKEN: server.token, TOLLGATE_DATABASE_URL: POSTGRES_URL && (await createDatabase()) },
      env,
    );
    server.write('tollgate.yaml', config);
    await prepare(server);
    await server.boot();
    return server;
  }

  /** Starts the process again on the same folder and port. */
  async boot(env = {}): Promise<void> {
    const started = (this.process = this.spawn(['serve', '--port', new URL(this.url).port, ...this.args], env));
    await eventually(
      () => started.stdout.includes('ready') || started.child.exitCode !== null || started.child.signalCode,
    );
    if (!started.stdout.includes('ready')) throw new Error(`The server did not start:\n${started.stderr}`);
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    this.process.child.kill(signal);
    await this.process.ended;
  }

  override async remove(): Promise<void> {
    await this.kill();
    await super.remove();
  }

  /** The same process, for the admin of another tenant. */
  seenWith(token: string): Server {
    const own = { token, admin: new Tollgate({ url: this.url, token }), tokens: new Map([['admin', token]]) };
    return Object.assign(Object.create(this), own);
  }

  async tokenOf(member: string): Promise<string> {
    if (!this.tokens.has(member)) this.tokens.set(member, (await this.admin.tokens.create(member)).token);
    return this.tokens.get(member);
  }

  async as(member: string): Promise<Tollgate> {
    return new Tollgate({ url: this.url, token: await this.tokenOf(member) });
  }

  /** Plain HTTP, for tests of the wire format. */
  async request(
    method: string,
    path: string,
    { body = undefined as unknown, token = this.token as string | null, headers = {} } = {},
  ) {
    const response = await fetch(this.url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: typeof body === 'object' && !ArrayBuffer.isView(body) ? JSON.stringify(body) : (body as string),
    });
    const text = await response.text();
    const isJson = /[/+]json\b/.test(response.headers.get('content-type') ?? '');
    return {
      status: response.status,
      headers: response.headers,
      text,
      json: isJson && text ? JSON.parse(text) : undefined,
    };
  }

  /** Saves an automation under a fresh name, unless it has one, and starts it. Gives the run's id. */
  async run(automation: any, input = {}, client = this.admin): Promise<string> {
    const { name = `a-${randomUUID()}` } = automation;
    await this.admin.automations.save(name, { ...automation, name });
    return (await client.runs.start(name, { input })).id;
  }

  /** The run's pending approvals, oldest first, once there are `count` of them. */
  async gates(run_id: string, count: number) {
    return eventually(async () => {
      const { items } = await this.admin.approvals.pending({ run_id, limit: 500 });
      return items.length >= count ? items.reverse() : undefined;
    });
  }

  async gate(run_id: string) {
    return (await this.gates(run_id, 1))[0];
  }

  ended(run_id: string) {
    return this.admin.runs.wait(run_id, { signal: AbortSignal.timeout(60_000) });
  }
}
