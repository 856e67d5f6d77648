import { DEFAULT_PORT, isLoopback } from '../core/network.ts';
import { Refusal } from '../core/errors.ts';
import { Tollgate } from '../sdk/typescript/client.ts';
import { givenToken, keptToken } from '../workers/config/admin-token.ts';
import { placesOf, readServerNote, setting } from '../workers/config/places.ts';
import { signal } from '../workers/processes.ts';
import type { GlobalOptions } from './output.ts';
import { shellWord } from './shell.ts';

const namedUrl = (options: GlobalOptions): string | undefined => options.url ?? setting('TOLLGATE_URL');

async function clientAt(url: string): Promise<Tollgate> {
  const host = /^https?:\/\//.test(url) ? URL.parse(url)?.hostname : undefined;
  if (!host)
    throw new Refusal('invalid', `"${url}" is not a server's URL. Write it as http://127.0.0.1:${DEFAULT_PORT}.`);
  // The kept token belongs to this machine's server, and is never sent to another.
  const found = (await givenToken()) ?? (isLoopback(host) ? await keptToken() : undefined);
  return new Tollgate({ url, token: found?.token });
}

/** The server that was named, else the data folder's, else the default port's. */
export const connect = (options: GlobalOptions): Promise<Tollgate> =>
  clientAt(namedUrl(options) ?? readServerNote(placesOf(options).data_dir)?.url ?? `http://127.0.0.1:${DEFAULT_PORT}`);

/**
 * The server that was named, or the one running on this folder's data. Never one that merely holds
 * the default port: that would run this folder's automation against another folder's config and files.
 */
export async function runningServer(options: GlobalOptions): Promise<Tollgate | undefined> {
  const named = namedUrl(options);
  if (named) return clientAt(named);
  const note = readServerNote(placesOf(options).data_dir);
  if (!note || !signal(note.pid, 0)) return undefined;
  const client = await clientAt(note.url);
  return client.ready().then(
    () => client,
    (error: unknown) => ((error as { status?: number }).status === 0 ? undefined : client),
  );
}

/** How to call this program again, so that a printed command can be pasted as it is. */
export function commandLine(options: GlobalOptions, words: string): string {
  const flags = Object.entries({ '--url': options.url, '--config': options.config, '--data-dir': options.dataDir });
  const program = process.env.npm_command ? 'npx tollgate' : 'tollgate';
  return [
    program,
    words,
    ...flags.flatMap(([flag, value]) => (value === undefined ? [] : [flag, shellWord(value)])),
  ].join(' ');
}
