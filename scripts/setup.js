// Installs and builds whatever is missing or out of date. It needs only Node.
import { execSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { stdio: 'inherit' });
const isInstalled = () =>
  changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json') ||
  spawnSync('npm ls --include=dev', { shell: true }).status === 0;

const folders = [...JSON.parse(readFileSync('tsconfig.json', 'utf8')).include, 'web'].filter(changedAt);
const sources = folders.flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)));
const builtAt = changedAt('dist/workflows.bundle.js');

// Installing also builds, through the `prepare` script.
if (!isInstalled()) run('npm ci --include=dev');
else if (sources.some((file) => changedAt(file) > builtAt)) run('npm run build');
