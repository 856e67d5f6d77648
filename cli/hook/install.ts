import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, Refusal } from '../../core/errors.ts';
import { LONGEST_WAIT_SECONDS } from '../../core/gate/schema.ts';
import { isObject, own, sha256 } from '../../core/json.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { Tollgate, TollgateError } from '../../sdk/typescript/index.ts';
import { givenToken } from '../../workers/config/admin-token.ts';
import { readDocument } from '../../workers/config/documents.ts';
import { packageFile } from '../../workers/package.ts';
import { placesOf, USER_FOLDERS } from '../../workers/config/places.ts';
import { tokenIn } from '../agent-access.ts';
import { connect } from '../connection.ts';
import { parseJsonInput } from '../json-text.ts';
import { print } from '../output.ts';
import type { GlobalOptions } from '../output.ts';
import { shellWord } from '../shell.ts';
import { HARNESSES, harnessNamed } from './harnesses.ts';
import type { Harness } from './harnesses.ts';

interface Options extends GlobalOptions {
  member?: string;
  tokenFile?: string;
  dir: string;
  user?: boolean;
  wait: number;
}

/** The harness's own time-out lets the tool run, so it is set well past the hook's. */
const MARGIN_SECONDS = 30;
const OUR_COMMAND = /(tollgate|cli.main\.js)\S* hook (claude-code|codex|cursor)\b/;

export async function install(options: Options, names: string[]): Promise<void> {
  if (options.wait > LONGEST_WAIT_SECONDS)
    throw new Refusal('invalid', `--wait is ${LONGEST_WAIT_SECONDS} seconds at most.`);
  const root = options.user ? homedir() : resolve(options.dir);
  const targets = await Promise.all(
    (names.length > 0 ? names : harnessesIn(root)).map(async (name) => {
      const harness = harnessNamed(name);
      const file = join(root, harness.file);
      return { name, harness, file, settings: await settingsIn(file, harness) };
    }),
  );
  const client = await connect(options);
  const { member, token_file } = await agentToken(client, options);
  const program = [process.execPath, packageFile('dist/cli/main.js')];
  const access = ['--url', client.url, '--token-file', token_file];

  for (const { name, harness, file, settings } of targets) {
    const command = [...program, 'hook', name, ...access, '--wait', String(options.wait)].map(shellWord).join(' ');
    const hooks = (settings.hooks ?? {}) as Record<string, Json[]>;
    const entries = [...withoutOurs(hooks[harness.event] ?? []), harness.entry(command, options.wait + MARGIN_SECONDS)];
    const changed = { ...harness.preamble, ...settings, hooks: { ...hooks, [harness.event]: entries } };
    mkdirSync(dirname(file), { recursive: true });
    await writeFileAtomic(file, `${JSON.stringify(changed, null, 2)}\n`);
  }
  const gateway = [...program, 'mcp', ...access];
  print(options, { member, token_file, files: targets.map(({ file }) => file), gateway }, () => [
    ...targets.map(({ file, harness }) => `${file} now asks Tollgate before each tool call. ${harness.next_step}`),
    `It asks as ${member}, with the token in ${token_file}. A tool that \`tools\` does not list is denied.`,
    'To give the agent your MCP servers too, add this command to it as an MCP server:',
    `  ${gateway.map(shellWord).join(' ')}`,
  ]);
}

function harnessesIn(root: string): string[] {
  const names = Object.keys(HARNESSES);
  const found = names.filter((name) => existsSync(join(root, dirname(harnessNamed(name).file))));
  if (found.length > 0) return found;
  throw new Refusal('invalid', `No harness has settings in ${root}. Name one of: ${names.join(', ')}.`);
}

/** The file is written back whole, so whatever reading it would lose or change stops the installation. */
async function settingsIn(file: string, { event }: Harness): Promise<JsonObject> {
  try {
    const text = existsSync(file) ? await readDocument(file) : '';
    const settings = text.trim() ? parseJsonInput(file, text) : {};
    const hooks = isObject(settings) ? (settings.hooks ?? {}) : undefined;
    if (isObject(hooks) && Array.isArray(hooks[event] ?? [])) return settings as JsonObject;
    throw new Error(`${file} must be a JSON object, with a list or nothing at hooks.${event}.`);
  } catch (error) {
    throw new Refusal('invalid', `${messageOf(error)} The file is left as it is.`);
  }
}

/** An earlier installation is replaced. Everyone else's hooks stay, even those that share its group. */
const withoutOurs = (entries: Json[]): Json[] =>
  entries.flatMap((entry): Json[] => {
    if (!isObject(entry)) return [entry];
    if (!Array.isArray(entry.hooks))
      return typeof entry.command === 'string' && OUR_COMMAND.test(entry.command) ? [] : [entry];
    const hooks = withoutOurs(entry.hooks);
    return hooks.length > 0 ? [{ ...entry, hooks }] : [];
  });

/** The token that was given, else one that an earlier installation made, else a new one. It is kept outside the project. */
async function agentToken(client: Tollgate, options: Options): Promise<{ member: string; token_file: string }> {
  const holderOf = (file: string) => new Tollgate({ url: client.url, token: tokenIn(file) }).me();
  if (options.tokenFile)
    return { member: agentIn(await holderOf(options.tokenFile)), token_file: resolve(options.tokenFile) };

  const me = await client.me();
  const isOwn = me.role === 'agent' && (options.member ?? me.member) === me.member;
  const member = isOwn ? me.member : (options.member ?? (await onlyAgent(options)));
  const token_file = join(USER_FOLDERS.config, 'agents', `${member}-${sha256(client.url).slice(0, 8)}.token`);
  const earlier = existsSync(token_file) ? await holderOf(token_file).catch(unlessRevoked) : undefined;
  if (earlier?.member === member) return { member: agentIn(earlier), token_file };

  const made = isOwn ? undefined : await client.tokens.create(member);
  const token = (made ?? (await givenToken()))?.token ?? '';
  const holder = await new Tollgate({ url: client.url, token }).me();
  if (made && holder.role !== 'agent') await client.tokens.revoke(made.id);
  agentIn(holder);
  mkdirSync(dirname(token_file), { recursive: true, mode: 0o700 });
  await writeFileAtomic(token_file, `${token}\n`, { mode: 0o600 });
  return { member, token_file };
}

function unlessRevoked(error: unknown): undefined {
  if (!(error instanceof TollgateError && error.status === 401)) throw error;
}

function agentIn({ member, role }: { member: string; role: string }): string {
  if (role === 'agent') return member;
  throw new Refusal('forbidden', `${member} has the role ${role}. A hook takes only an agent’s token.`);
}

async function onlyAgent(options: Options): Promise<string> {
  const { loadConfig } = await import('../../workers/config/rulebook.ts');
  const { members } = (await loadConfig(placesOf(options))).config;
  const [agent, ...others] = Object.keys(members).filter((name) => own(members, name)?.role === 'agent');
  if (agent && others.length === 0) return agent;
  throw new Refusal('invalid', 'Say which member the agent is, with --member. It needs `role: agent` in the config.');
}
