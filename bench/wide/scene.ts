import { execFileSync, spawn } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { openPostgres } from '../../store/postgres.ts';
import { openSqlite } from '../../store/sqlite.ts';
import { replyTo } from '../../test/chat/office.ts';
import { Slack } from '../../test/chat/stand-ins/slack.ts';
import { call, mcpClient } from '../../test/gate/agents.ts';
import { Server } from '../../test/support/server.ts';
import { startWorld } from '../../test/support/world.ts';

export const SECRET = 'the-secret-of-the-payments-webhook';
/** The number of Ada's chat account. */
export const ADA = 1;

/** Evaluates each line with the SDK's client as `t`, and answers with a line: empty, or what went wrong. */
const PYTHON = `
import sys, tollgate
t = tollgate.Tollgate()
for line in sys.stdin:
    try: eval(line); print(flush=True)
    except Exception as error: print(repr(error), flush=True)`;

let seed = 20270104;
export const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
export const pick = <T>(choices: T[]): T => choices[Math.floor(random() * choices.length)];
/** Words whose frequencies follow Zipf's law. */
export const words = (count: number) =>
  Array.from({ length: count }, () => `w${Math.floor(20_000 ** random())}`).join(' ');
export const numbers = (count: number) => Array.from({ length: count }, (_, n) => n);
export const spelt = (count: number) => count.toLocaleString('en');

/** One server, and a client of each kind. Each throws unless it gets a success. */
export async function openScene(database?: string) {
  execFileSync(process.execPath, ['scripts/python-env.js'], { stdio: 'inherit' });
  setMaxListeners(0);
  const [world, slack] = [await startWorld(), await new Slack().start()];
  const config = {
    http: { allow: [world.host] },
    members: {
      ada: { role: 'operator', slack: slack.account(ADA) },
      bo: { role: 'approver' },
      cy: { role: 'approver' },
      coder: { role: 'agent', may_run: ['refund', 'parks', 'errand'] },
    },
    // Bo has no account. So only one automation gets cards, and no other figure includes posting one.
    channels: { slack: slack.config(), routes: [{ automation: 'carded', to: ['slack'] }, { to: ['bo'] }] },
    webhooks: { payments: { scheme: 'bearer', secret: SECRET, key: '${{ body.order }}' } },
    mcp: { docs: { command: 'mcp-server-filesystem', args: ['./docs'], preset: 'filesystem' } },
    tools: [
      { match: 'Read', effect: 'read' },
      { match: 'refund', when: 'args.amount < 50', effect: 'write', risk: 'low' },
    ],
    approval_policy: { auto_approve: [{ risk: 'low', tool: 'refund' }] },
  };
  const server = await Server.start(config, {
    env: { TOLLGATE_DATABASE_URL: database },
    prepare: (fresh) => fresh.write('docs/note.txt', words(50)),
  });
  slack.tollgate = server.url;
  const python = spawn('.venv/bin/python', ['-c', PYTHON], {
    env: { TOLLGATE_URL: server.url, TOLLGATE_API_TOKEN: server.token },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const answers = createInterface(python.stdout)[Symbol.asyncIterator]();
  const agent = await mcpClient(server, 'admin', { mode: 'auto' });
  const insist = (isWell: boolean, complaint: string) => {
    if (!isWell) throw new Error(complaint);
  };

  return {
    ...{ server, world, slack, config, admin: server.admin },
    async http(line: string, { member = 'admin', ...options }: any = {}) {
      const [method, path] = line.split(' ');
      const answer = await server.request(method, path, { token: await server.tokenOf(member), ...options });
      insist(answer.status < 300, `${line}: ${answer.text}`);
      return answer.json;
    },
    async cli(...args: string[]) {
      const { code, stdout, stderr } = await server.cli(args);
      insist(code === 0, stdout + stderr);
    },
    async python(expression: string) {
      python.stdin.write(`${expression}\n`);
      const { value } = await answers.next();
      insist(value === '', value);
    },
    async mcp(tool: string, args: object) {
      const result = await call(agent, tool, args);
      insist(!result.isError, JSON.stringify(result));
    },
    async hook(tool_name: string, tool_input: object) {
      const hook = server.spawn(['hook', 'claude-code'], {
        TOLLGATE_API_TOKEN: await server.tokenOf('coder'),
        TOLLGATE_URL: server.url,
      });
      hook.child.stdin.end(JSON.stringify({ session_id: 'one', tool_name, tool_input }));
      insist((await hook.ended) === 0 && hook.stdout === '', hook.stdout + hook.stderr);
    },
    chat: (command: string, text = '') => replyTo(slack.commandOf(ADA, command, text)()),
    /** The milliseconds that the server's main thread has run for. Only Linux tells. */
    cpu() {
      const file = `/proc/${server.process.child.pid}/schedstat`;
      return existsSync(file) ? parseInt(readFileSync(file, 'utf8')) / 1e6 : NaN;
    },
    /** For use while the server is stopped. */
    connect: async () =>
      database ? openPostgres(database, console.error) : openSqlite(join(server.folder, '.tollgate/tollgate.db')),
    async close() {
      python.stdin.end();
      await agent.close();
      await server.remove();
      world.close();
      slack.close();
    },
  };
}

export type Scene = Awaited<ReturnType<typeof openScene>>;
