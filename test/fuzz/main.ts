// Runs Schemathesis against a server of its own, on each store.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';

const VENV = resolve('.venv/fuzz');
const SCRIPTS = { sqlite: 'test', postgres: 'test:postgres' };

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    examples: { type: 'string', default: '50' },
    phases: { type: 'string', default: 'coverage,fuzzing' },
    store: { type: 'string', multiple: true, default: Object.keys(SCRIPTS) },
  },
});
if (!values.store.every((store) => store in SCRIPTS)) {
  console.error('--store takes sqlite or postgres.');
  process.exit(2);
}

const run = (program: string, ...args: string[]) => execFileSync(program, args, { stdio: 'inherit' });
if (!existsSync(`${VENV}/bin/pip`)) run(process.env.PYTHON ?? 'python3', '-m', 'venv', VENV);
run(`${VENV}/bin/pip`, 'install', '--quiet', '--disable-pip-version-check', '-r', 'test/fuzz/requirements.txt');

const env = {
  ...{ ...process.env, FUZZ_PROGRAM: `${VENV}/bin/schemathesis` },
  ...{ FUZZ_SEED: values.seed, FUZZ_EXAMPLES: values.examples, FUZZ_PHASES: values.phases },
};
for (const store of values.store) {
  console.log(`Fuzzing on ${store}, with seed ${values.seed}`);
  const args = ['run', '--silent', SCRIPTS[store], '--', '--runInBand', '--testMatch', '**/*.fuzz.ts'];
  if (spawnSync('npm', args, { env, stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
