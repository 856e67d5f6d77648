import { dirname, join } from 'node:path';
import type { Approval } from '../../core/approvals/schema.ts';
import { plain } from '../../core/visible.ts';
import { Tollgate } from '../../sdk/typescript/client.ts';
import { aboutFile } from '../../workers/config/documents.ts';
import { placesOf } from '../../workers/config/places.ts';
import { ROLES } from '../../workers/roles.ts';
import type { ServerRole } from '../../workers/roles.ts';
import { startServer } from '../../workers/server.ts';
import { approvalLines, howToDecide } from '../approval-view.ts';
import { commandLine } from '../connection.ts';
import { interruption, whileServing } from '../lifetime.ts';
import { faultLines, faultOf, jsonLines, print, say } from '../output.ts';
import type { GlobalOptions } from '../output.ts';
import { EXAMPLE, writeStarter } from './init.ts';

interface ServeOptions extends GlobalOptions {
  host: string;
  port: number;
  role?: ServerRole[];
  example?: boolean;
  unsafeNoApiToken?: boolean;
}

export async function serve(options: ServeOptions): Promise<void> {
  const places = placesOf(options);
  const folder = dirname(places.config_file);
  if (options.example) writeStarter(folder);
  const roles = ROLES.filter((role) => options.role?.includes(role) ?? true);
  const interrupted = interruption();
  const server = await startServer({
    ...places,
    host: options.host,
    port: options.port,
    roles,
    unsafe_no_api_token: options.unsafeNoApiToken,
  });
  const { url, admin, store, temporal } = server;
  const client = new Tollgate({ url, token: admin?.token });

  await whileServing(server, async () => {
    // A link is a credential, so it goes to a person at a terminal and not into a service's log.
    const servesApi = roles.includes('api');
    const isWatched = servesApi && !options.json && (options.example ?? process.stdout.isTTY);
    const panel = isWatched
      ? `${(await client.sessions.link()).url} (works once)`
      : `sign in with the link from \`${commandLine(options, 'login')}\``;
    const token = admin?.source ?? 'none: any program on this machine is the admin';
    print(
      options,
      { url, roles, store, temporal, data_dir: places.data_dir, token_source: admin?.source ?? null },
      () => [
        `Tollgate is ready at ${url}${options.role ? ` (${roles.join(', ')})` : ''}`,
        `  data      ${places.data_dir} (${store})`,
        `  temporal  ${temporal}`,
        ...(servesApi ? [`  token     ${token}`, `  panel     ${panel}`] : []),
      ],
    );
    if (options.example) {
      showExample(options, client, join(folder, EXAMPLE)).catch((error: unknown) => {
        say(options, ...faultLines(faultOf(error)));
      });
    }
    return interrupted;
  });
}

/** A restart finds the example still waiting, and does not start a second one. */
async function showExample(options: GlobalOptions, client: Tollgate, file: string): Promise<void> {
  const { name } = await aboutFile(file, async (text) =>
    client.automations.save((await client.automations.plan(text)).name, text),
  );
  const [latest] = (await client.runs.list({ automation: name, limit: 1 })).items;
  const { id } = latest && !latest.ended_at ? latest : await client.runs.start(name);
  const show = (approval: Approval): void => {
    if (approval.status !== 'pending') return;
    say(
      options,
      '',
      `The example (${EXAMPLE}) waits for you:`,
      '',
      ...approvalLines(options, approval),
      '',
      ...howToDecide(options, approval),
      '',
    );
  };
  const run = await client.runs.wait(id, {
    async onEvent({ type, approval_id = '' }) {
      if (type === 'approval.requested') show(await client.approvals.get(approval_id));
    },
  });
  say(
    options,
    `The example ended as ${run.status}. ${plain(run.error?.message ?? '')}`.trimEnd(),
    ...(run.output === null ? [] : jsonLines(run.output)),
  );
}
