import { execFileSync } from 'node:child_process';
import { renameSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { POSTGRES_URL } from '../support/postgres.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { temporalOf, withTemporal } from './scene.ts';

const HOUR_MS = 3_600_000;
/** Preloaded into the server: adds the number in the file `clock-offset` to the wall clock, and survives a file size limit. */
const CLOCK_MODULE = `
  const { readFileSync } = require('node:fs');
  const { now } = Date;
  let offset = 0;
  setInterval(() => (offset = Number(readFileSync(__dirname + '/clock-offset', 'utf8'))), 50).unref();
  Date.now = () => now() + offset;
  process.on('SIGXFSZ', () => undefined);`;

const context = stage(undefined, {
  prepare(server) {
    server.write('clock-offset', '0');
    server.env.NODE_OPTIONS = `--require ${server.write('clock.cjs', CLOCK_MODULE)}`;
  },
});
const getDatabasePath = () => join(context.server.folder, '.tollgate/temporal/temporal.db');
const getReadiness = async () => (await context.server.request('GET', '/readyz')).json;
const setClockOffset = (ms: number) =>
  renameSync(context.server.write('next-offset', String(ms)), join(context.server.folder, 'clock-offset'));

/** Starts a run that only a Temporal timer or a new workflow can advance. */
async function startTimerRun(): Promise<string> {
  const id = await context.server.run({ steps: [{ id: 'nap', wait: { timer: '3s' } }] });
  await context.stepReaches(id, 'nap', 'waiting');
  return id;
}

async function expectRecovery(previousPid: number, run_id: string): Promise<void> {
  await eventually(async () => temporalOf(context.server).pid !== previousPid && (await getReadiness()).ok);
  expect((await context.server.ended(run_id)).status).toBe('succeeded');
  expect(() => process.kill(previousPid, 0)).toThrow();
}

it.each([
  ['is frozen', (pid: number) => process.kill(pid, 'SIGSTOP')],
  ['loses its database', () => rmSync(getDatabasePath())],
  // Stopped first, or a checkpoint could restore the header, and the damage would be found only when a page is read.
  ['has its database emptied', (pid: number) => process.kill(pid, 'SIGSTOP') && truncateSync(getDatabasePath())],
])('is not ready while the embedded server %s, replaces it, and resumes open work', async (_, injectFault) => {
  const id = await startTimerRun();
  const { pid } = temporalOf(context.server);
  injectFault(pid);
  expect(await getReadiness()).toEqual({ ok: false, failing: ['temporal'] });
  await expectRecovery(pid, id);
});

it('starts when the orphaned server is frozen', async () => {
  const id = await startTimerRun();
  const { pid } = temporalOf(context.server);
  const getRunId = () =>
    withTemporal(context.server, async ({ workflow }) => (await workflow.getHandle(id).describe()).runId);
  const runId = await getRunId();
  await context.server.kill();
  process.kill(pid, 'SIGSTOP');
  await context.server.boot();
  expect(temporalOf(context.server).pid).not.toBe(pid);
  expect((await context.server.ended(id)).status).toBe('succeeded');
  // Its database was intact, and is kept.
  expect(await getRunId()).toBe(runId);
});

it('starts on a database that is corrupt after its header', async () => {
  const id = await startTimerRun();
  await context.server.kill('SIGTERM');
  const file = getDatabasePath();
  rmSync(`${file}-wal`, { force: true });
  writeFileSync(file, Buffer.alloc(statSync(file).size, 0xff).fill('SQLite format 3\0', 0, 16));
  await context.server.boot();
  expect((await context.server.ended(id)).status).toBe('succeeded');
});

(POSTGRES_URL || process.platform !== 'linux' ? it.skip : it)('is not ready while the store cannot write', async () => {
  const limitFileSize = (limit: string) =>
    execFileSync('prlimit', ['--pid', String(context.server.process.child.pid), `--fsize=${limit}:`]);
  limitFileSize('1');
  const readiness = await getReadiness().finally(() => limitFileSize('unlimited'));
  expect(readiness).toEqual({ ok: false, failing: ['store'] });
  expect(await getReadiness()).toEqual({ ok: true, failing: [] });
});

it('resumes a schedule after the clock jumps an hour forward and back', async () => {
  const { automations, runs } = context.server.admin;
  const countRuns = async (isCounted: (startedAt: number) => boolean) =>
    (await runs.list({ automation: 'tick' })).items.filter(({ started_at }) => isCounted(Date.parse(started_at)))
      .length;
  await automations.save('tick', { name: 'tick', triggers: [{ every: '2s' }], steps: [context.get('look', '/tick')] });
  setClockOffset(HOUR_MS);
  await eventually(async () => (await countRuns((time) => time > Date.now() + HOUR_MS / 2)) >= 2);

  setClockOffset(0);
  const setBackAt = Date.now();
  await eventually(async () => (await countRuns((time) => time > setBackAt && time < setBackAt + HOUR_MS / 2)) >= 3);
  expect(context.server.process.stderr).toContain('the clock was set back');
});
