import { existsSync } from 'node:fs';
import { Refusal } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Run } from '../../core/runs/schema.ts';
import { Tollgate } from '../../sdk/typescript/client.ts';
import { aboutFile } from '../../workers/config/documents.ts';
import { placesOf } from '../../workers/config/places.ts';
import { commandLine, runningServer } from '../connection.ts';
import { followRun } from '../follow.ts';
import { interruption, whileServing } from '../lifetime.ts';
import { print, problemLine, say } from '../output.ts';
import type { GlobalOptions } from '../output.ts';
import { inputFrom } from '../values.ts';
import { endingLines } from './runs.ts';

interface RunOptions extends GlobalOptions {
  input?: string[];
  detach?: boolean;
  idempotencyKey?: string;
}

const INTERRUPTED = 130;

export async function run(options: RunOptions, target: string): Promise<number> {
  const running = await runningServer(options);
  if (running) return startAndFollow(options, running, target, interruption(), 'It carries on without you.');
  if (options.detach)
    throw new Refusal('conflict', '--detach needs a server to carry the run on. Start one with `tollgate serve`.');

  const interrupted = interruption();
  const { startServer } = await import('../../workers/server.ts');
  // Other commands find it through the data folder, so it leaves the default port to `serve`.
  const server = await startServer({ ...placesOf(options), host: '127.0.0.1', port: 0 });
  const client = new Tollgate({ url: server.url, token: server.admin?.token });
  const parting = `It is saved, and \`${commandLine(options, 'serve')}\` carries it on.`;
  return whileServing(server, () => startAndFollow(options, client, target, interrupted, parting));
}

async function startAndFollow(
  options: RunOptions,
  client: Tollgate,
  target: string,
  interrupted: Promise<void>,
  parting: string,
): Promise<number> {
  const started = await start(options, client, target);
  if (options.detach) {
    print(options, started, () => [started.id]);
    return 0;
  }
  say(options, `Started ${started.id} (${started.automation}, version ${started.version})`);
  const ended = await Promise.race([followRun(options, client, started.id), interrupted]);
  if (!ended) {
    say(options, '', `${started.id} has not ended. ${parting}`);
    return INTERRUPTED;
  }
  print(options, ended, () => endingLines(options, ended));
  return ended.status === 'succeeded' ? 0 : 1;
}

async function start(options: RunOptions, client: Tollgate, target: string): Promise<Run> {
  const begin = async (name: string, schemas: Record<string, JsonObject>, version?: number): Promise<Run> =>
    client.runs.start(
      name,
      { input: await inputFrom(options.input ?? [], schemas), version },
      { idempotency_key: options.idempotencyKey },
    );

  if (!/[/\\]|\.(ya?ml|json)$/i.test(target) && !existsSync(target)) {
    // A member who may start it need not be one who may read it.
    const saved = await client.automations.get(target).catch(() => undefined);
    return begin(target, saved?.definition.inputs ?? {});
  }
  const { plan, version } = await aboutFile(target, async (text) => {
    const plan = await client.automations.plan(text);
    return { plan, ...(await client.automations.save(plan.name, text)) };
  });
  for (const warning of plan.warnings) process.stderr.write(`${problemLine(target, warning, 'warning')}\n`);
  return begin(plan.name, plan.inputs, version);
}
