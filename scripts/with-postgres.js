// Runs a command beside a throwaway PostgreSQL server, whose URL it gets as TOLLGATE_TEST_POSTGRES_URL.
import { spawnSync } from 'node:child_process';
import { startPostgres } from './postgres.js';

const postgres = await startPostgres();
// The command gets the terminal's Ctrl-C too; the server is stopped once it has ended.
process.on('SIGINT', () => {});
const [command, ...args] = process.argv.slice(2);
const { status } = spawnSync(command, args, {
  stdio: 'inherit',
  env: { ...process.env, TOLLGATE_TEST_POSTGRES_URL: postgres.url },
});
postgres.remove();
process.exit(status ?? 1);
