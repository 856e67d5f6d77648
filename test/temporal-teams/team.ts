import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { temporalOf } from '../durability/scene.ts';
import type { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';

/**
 * A team's project: the shipped example, with `tollgate` installed and `additions` appended to its files.
 * Its worker bundles its own workflows, and uses the Temporal server of `server`.
 */
export async function startTeam(server: Server, additions: Record<string, string>, env = {}) {
  const folder = join(server.folder, 'team');
  cpSync('examples/temporal', folder, { recursive: true });
  server.write('team/package.json', '{ "type": "module" }');
  for (const [file, text] of Object.entries(additions))
    server.write(`team/${file}`, server.read(`team/${file}`) + text);
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(resolve('.'), join(folder, 'node_modules/tollgate'));
  symlinkSync(resolve('node_modules/@temporalio'), join(folder, 'node_modules/@temporalio'));

  const { address } = temporalOf(server);
  const token = await server.tokenOf('accounts-worker');
  const worker = spawn(process.execPath, ['worker.js'], {
    cwd: folder,
    env: { TEMPORAL_ADDRESS: address, TOLLGATE_URL: server.url, TOLLGATE_API_TOKEN: token, ...env },
  });
  const ended = once(worker, 'close');
  let output = '';
  for (const stream of [worker.stdout, worker.stderr]) stream.on('data', (chunk) => (output += chunk));
  await eventually(() => output.includes('RUNNING') || worker.exitCode !== null, 80_000);
  if (worker.exitCode !== null) throw new Error(output);

  const connection = await Connection.connect({ address });
  const client = new Client({ connection });
  return {
    client,
    output: () => output,
    start: (workflow: string, ...args: unknown[]) =>
      client.workflow.start(workflow, { taskQueue: 'accounts', workflowId: randomUUID(), args }),
    async stop() {
      worker.kill('SIGKILL');
      await Promise.all([ended, connection.close()]);
    },
  };
}
