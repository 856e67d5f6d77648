import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { eventually } from '../support/wait.ts';
import { SECRET } from './relay.ts';

export type Example = Awaited<ReturnType<typeof startExample>>;

/** Runs an example relay in a process group of its own, so that `stop` also ends its children. */
export async function startExample(command: string, args: string[], env: object) {
  const child = spawn(command, args, {
    detached: true,
    env: { ...process.env, TOLLGATE_RELAY_SECRET: SECRET, RELAY_PORT: '0', no_proxy: '127.0.0.1', ...env },
  });
  const ended = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  const [, url] = await eventually(() => /Listening on (http:\/\/127\.0\.0\.1:\d+)\n/.exec(output));
  return {
    url,
    stdin: child.stdin,
    output: () => output,
    async stop() {
      process.kill(-child.pid, 'SIGTERM');
      await ended;
    },
  };
}
