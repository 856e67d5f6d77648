import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { messageOf, Refusal } from '../../core/errors.ts';
import { setting, USER_FOLDERS } from '../config/places.ts';

const VERSION = '1.7.0';
const NAME = process.platform === 'win32' ? 'temporal.exe' : 'temporal';
const CACHED = join(USER_FOLDERS.cache, `temporal-${VERSION}`, NAME);

const run = promisify(execFile);

/** The Temporal CLI, if this machine has it already. */
export function findTemporal(): string | undefined {
  const given = setting('TOLLGATE_TEMPORAL_BIN');
  if (given && !which.sync(given, { nothrow: true }))
    throw new Refusal('invalid', `TOLLGATE_TEMPORAL_BIN is ${given}, which is not a program.`);
  return given ?? which.sync('temporal', { nothrow: true }) ?? (existsSync(CACHED) ? CACHED : undefined);
}

export async function ensureTemporal(say: (news: string) => void): Promise<string> {
  const found = findTemporal();
  if (found) return found;
  await mkdir(dirname(CACHED), { recursive: true });
  const failures: string[] = [];
  for (const fetchInto of which.sync('micromamba', { nothrow: true })
    ? [fromCondaForge, fromTemporal]
    : [fromTemporal]) {
    say(
      `Fetching the Temporal CLI ${VERSION} from ${fetchInto === fromTemporal ? 'temporal.download' : 'conda-forge'}. This happens once.`,
    );
    // It reaches the cache only when whole, so an interrupted or a racing fetch does no harm.
    const scratch = await mkdtemp(join(dirname(CACHED), 'fetching-'));
    try {
      await rename(await fetchInto(scratch), CACHED);
      return CACHED;
    } catch (error) {
      failures.push(messageOf(error).trim());
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }
  const remedy =
    'Install it and put it on PATH, or set TOLLGATE_TEMPORAL_BIN, or set TEMPORAL_ADDRESS to a running server.';
  throw new Refusal('not_found', `The Temporal CLI could not be fetched (${failures.join('; ')}). ${remedy}`);
}

async function fromCondaForge(folder: string): Promise<string> {
  const prefix = join(folder, 'env');
  await run('micromamba', [
    'create',
    '--yes',
    '--quiet',
    '--always-copy',
    '--prefix',
    prefix,
    '--override-channels',
    '--channel',
    'conda-forge',
    `temporalio-cli=${VERSION}`,
  ]);
  return join(prefix, 'bin', NAME);
}

/** Asks the service that Temporal's own SDKs ask. */
async function fromTemporal(folder: string): Promise<string> {
  const get = async (url: string): Promise<Response> => {
    const response = await fetch(url, { signal: AbortSignal.timeout(600_000) });
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    return response;
  };
  const query = new URLSearchParams({
    platform: process.platform === 'win32' ? 'windows' : process.platform,
    arch: process.arch === 'x64' ? 'amd64' : process.arch,
    format: 'tar.gz',
  });
  const answer = await get(`https://temporal.download/cli/v${VERSION}?${query.toString()}`);
  const { archiveUrl, fileToExtract } = (await answer.json()) as { archiveUrl: string; fileToExtract: string };
  await writeFile(join(folder, 'archive'), Buffer.from(await (await get(archiveUrl)).arrayBuffer()));
  await run('tar', ['-xf', 'archive', fileToExtract], { cwd: folder });
  return join(folder, fileToExtract);
}
