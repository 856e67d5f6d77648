import { execFileSync, spawnSync } from 'node:child_process';
import { randomInt, randomUUID } from 'node:crypto';
import {
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import getPort from 'get-port';
import which from 'which';

const IS_ROOT = process.getuid?.() === 0;
// Root runs the server as nobody, who cannot read root's home.
const CACHED = join(IS_ROOT ? '/var/cache/tollgate' : envPaths('tollgate', { suffix: '' }).cache, 'postgres');

/** Folders that hold initdb: the one on PATH, then Debian's from the newest, then our own. */
function installed() {
  const onPath = which.sync('initdb', { nothrow: true });
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => b - a) : [];
  return [
    ...(onPath ? [dirname(realpathSync(onPath))] : []),
    ...versions.map((version) => join(debian, version, 'bin')),
    join(CACHED, 'bin'),
  ].filter((folder) => existsSync(join(folder, 'initdb')));
}

function hasPgvector(programs) {
  const { stdout } = spawnSync(join(programs, 'pg_config'), ['--sharedir'], { encoding: 'utf8' });
  return existsSync(join(stdout?.trim() ?? programs, 'extension/vector.control'));
}

/** A conda environment cannot be moved, so the cache links to it once it is whole. */
function fetchWithPgvector() {
  if (!which.sync('micromamba', { nothrow: true })) return undefined;
  console.error('Fetching PostgreSQL with pgvector from conda-forge.');
  const prefix = `${CACHED}-${randomUUID()}`;
  mkdirSync(dirname(CACHED), { recursive: true });
  const create = ['create', '-yq', '-p', prefix, '--override-channels', '-c', 'conda-forge', 'postgresql', 'pgvector'];
  if (spawnSync('micromamba', create, { stdio: ['ignore', 'ignore', 'inherit'] }).status !== 0) return undefined;
  symlinkSync(prefix, `${prefix}.link`);
  renameSync(`${prefix}.link`, CACHED);
  return join(CACHED, 'bin');
}

function findPrograms() {
  const found = installed();
  const programs = found.find(hasPgvector) ?? fetchWithPgvector() ?? found[0];
  if (!programs) throw new Error('PostgreSQL is not installed. Install it with pgvector, and put initdb on PATH.');
  return programs;
}

/** Starts PostgreSQL in a temporary folder, on a free loopback port. */
export async function startPostgres() {
  const programs = findPrograms();
  const folder = mkdtempSync(join(tmpdir(), 'tollgate-postgres-'));
  // PostgreSQL refuses to run as root.
  const user = IS_ROOT ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const run = (program, ...args) =>
    execFileSync(join(programs, program), args, { ...user, cwd: folder, stdio: ['ignore', 'ignore', 'inherit'] });
  const control = (...args) => run('pg_ctl', '--pgdata', 'data', '--wait', '--log', 'log', ...args);

  // Below the range that the system hands to outgoing connections, so that the port stays free across a crash.
  const port = await getPort({ host: '127.0.0.1', port: Array.from({ length: 20 }, () => randomInt(10_000, 20_000)) });
  const start = () => control('--options', `-h 127.0.0.1 -p ${port} -k '' -N 300`, 'start');
  const crash = () => control('--mode', 'immediate', 'stop');
  run('initdb', '--auth', 'trust', '--username', 'postgres', '--encoding', 'UTF8', '--no-sync', '--pgdata', 'data');
  start();
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    start,
    crash,
    remove() {
      if (existsSync(join(folder, 'data/postmaster.pid'))) crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
