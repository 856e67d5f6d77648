import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { office, OPERATIONS } from '../api/scene.ts';

const { FUZZ_PROGRAM, FUZZ_SEED, FUZZ_EXAMPLES, FUZZ_PHASES } = process.env;
const CHECKS = [
  'not_a_server_error',
  'status_code_conformance',
  'content_type_conformance',
  'response_schema_conformance',
];
const ERROR_LEVELS = [50, 60, 'error', 'fatal'];

// Its config allows only this file's own stand-ins, on loopback, so a generated URL reaches nothing.
const scene = office();

async function targetOf(id: string) {
  const operation = OPERATIONS.find((one) => one.id === id);
  const { query, body, ...named } = (await operation?.target?.(scene)) ?? {};
  const parameters = Object.entries(named).filter(([name]) => operation.path.includes(`{${name}}`));
  // Not even an admin is served another member's notes and conversations.
  const token = await scene.server.tokenOf(operation?.serves?.includes('admin') === false ? 'owner' : 'admin');
  return { token, query, body, parameters: Object.fromEntries(parameters) };
}

it('answers generated requests as the OpenAPI document says, and never with a 5xx', async () => {
  const { server, world } = scene;
  const unseeded: string[] = [];
  world.on('/targets', ({ url }) =>
    targetOf(url.split('?')[1]).catch((error) => {
      unseeded.push(`${url}: ${error.message}`);
      return { token: server.token, parameters: {} };
    }),
  );
  const args = [
    ...['--config-file', resolve('test/fuzz/schemathesis.toml'), 'run', `${server.url}/openapi.json`],
    ...['--seed', FUZZ_SEED, '--max-examples', FUZZ_EXAMPLES, '--phases', FUZZ_PHASES, '--checks', CHECKS.join()],
    ...['--generation-database', 'none', '--no-shrink'],
    // It never ends.
    ...['--exclude-operation-id', 'streamEvents'],
  ];
  const env = {
    ...{ FUZZ_SEED, FUZZ_TARGETS: `${world.url}/targets`, SCHEMATHESIS_HOOKS: resolve('test/fuzz/hooks.py') },
    ...{ PYTHONHASHSEED: '0', PYTHONDONTWRITEBYTECODE: '1', HOME: server.folder },
  };
  const [code] = await once(spawn(FUZZ_PROGRAM, args, { cwd: server.folder, env, stdio: 'inherit' }), 'exit');

  const succeeded = new Set(server.read('succeeded').trim().split('\n'));
  const refused = OPERATIONS.map(({ id }) => id).filter((id) => !succeeded.has(id) && id !== 'streamEvents');
  process.stdout.write(`${succeeded.size} operations succeeded at least once. Never: ${refused.join(' ') || 'none'}\n`);

  // What a request stored may fail later, in a workflow, where no answer shows it.
  const lines = server.process.stderr.split('\n').filter((line) => line.startsWith('{'));
  const faults = lines.filter(
    (line) => ERROR_LEVELS.includes(JSON.parse(line).level) || line.includes('Activity failed'),
  );
  expect({ code, faults: faults.slice(0, 20), unseeded }).toEqual({ code: 0, faults: [], unseeded: [] });
}, 7_200_000);
