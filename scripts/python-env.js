// Makes .venv, with the Python SDK installed as a user installs it and the tools that check it. It needs only Python 3.15.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const run = (program, ...args) => execFileSync(program, args, { stdio: 'inherit' });

const STAMP = '.venv/installed';
const sources = readdirSync('sdk/python', { recursive: true }).filter((file) => /\.(py|toml|txt)$/.test(file));
const digest = sources
  .sort()
  .reduce((hash, file) => hash.update(file).update(readFileSync(`sdk/python/${file}`)), createHash('sha256'))
  .digest('hex');

// Two test files may ask at once. mkdirSync gives a path only to the one that made it, and a killed one's lock lapses.
const LOCK = '.venv/installing';
const unlock = () => rmSync(LOCK, { recursive: true, force: true });
const lockedAt = () => statSync(LOCK, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
mkdirSync('.venv', { recursive: true });
while (!mkdirSync(LOCK, { recursive: true })) {
  if (Date.now() - lockedAt() > 300_000) unlock();
  await sleep(200);
}
process.on('exit', unlock);

if (!existsSync('.venv/bin/pip')) run(process.env.PYTHON ?? 'python3', '-m', 'venv', '.venv');
if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== digest) {
  const quietly = ['--quiet', '--disable-pip-version-check'];
  run('.venv/bin/python', '-m', 'pip', 'install', ...quietly, '-r', 'sdk/python/requirements-dev.txt', './sdk/python');
  writeFileSync(STAMP, digest);
}
