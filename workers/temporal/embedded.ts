import { randomInt } from 'node:crypto';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import type { Logger } from 'pino';
import writeFileAtomic from 'write-file-atomic';
import { messageOf } from '../../core/errors.ts';
import { createClockMonitor } from '../clock.ts';
import { signal } from '../processes.ts';
import { ensureTemporal } from './binary.ts';
import { EmbeddedFiles } from './embedded-files.ts';
import { HOST, isListening, isResponding, killServer, spawnServer, waitUntil } from './embedded-process.ts';

export interface EmbeddedTemporal {
  address: string;
  ready: Promise<void>;
  /** False if its database is damaged. A server goes on answering from a file that has been deleted. */
  isIntact: () => boolean;
  /** Rises once a replacement is serving. Open work must then be reconciled. */
  getRestartCount: () => number;
  stop: () => Promise<void>;
}

/** Lets the next start find a server that outlived a killed Tollgate. */
interface Note {
  pid: number;
  port: number;
  data_dir: string;
  folder_id: string;
  started_at: number;
}

const CHECK_INTERVAL_MS = 1000;
/**
 * The server is replaced when consecutive probes fail with each of these timeouts. One failure may only mean that this
 * process was paused, and the last timeout lets a slow server respond: a restart would only add to the machine's load.
 */
const PROBE_TIMEOUTS_MS = [1000, 1000, 7000];
const ORPHAN_PROBE_TIMEOUT_MS = 2000;
/** Temporal fires no timer before the latest time that it has seen, and stores that time. */
const CLOCK_SET_BACK = 'the clock was set back';

/** Below the range that systems hand to outgoing connections, any of which could take the port before the server. */
const quietPort = (): number => randomInt(20_000, 32_768);

/** Starts the Temporal CLI's server on the data folder, or adopts the one left there, and replaces it when it fails. */
export async function startEmbeddedTemporal(data_dir: string, log: Logger): Promise<EmbeddedTemporal> {
  const noteFile = join(data_dir, 'temporal.json');
  const files = new EmbeddedFiles(data_dir);
  const binary = await ensureTemporal((news) => {
    log.info(news);
  });
  const orphan = await adoptOrphan(data_dir, noteFile, files);
  const port = orphan?.port ?? (await getPort({ host: HOST, port: Array.from({ length: 20 }, quietPort) }));
  let pid = orphan?.pid ?? NaN;
  let restartCount = 0;

  function discardDatabase(reason: string): void {
    log.warn(`The embedded Temporal server gets a new database, because ${reason}. Open work restarts from the store`);
    files.discard();
  }

  async function launchServer(retriesLeft = 2): Promise<void> {
    const damage = files.isInitialized && (files.isFromFuture() ? CLOCK_SET_BACK : files.findDamage());
    if (damage) discardDatabase(damage);
    try {
      const server = spawnServer(binary, files, port);
      pid = server.pid;
      writeNote({ pid, port, data_dir, folder_id: folderId(data_dir), started_at: Date.now() });
      await server.ready;
    } catch (error) {
      // The server picks further ports for itself, and may lose one before it binds it.
      const isRetryable =
        messageOf(error).includes('address already in use') || (files.isInitialized && files.findDamage());
      if (retriesLeft === 0 || !isRetryable) throw error;
      return launchServer(retriesLeft - 1);
    }
    files.markServing();
  }

  /** On a full disk, the server must still be supervised. */
  function writeNote(note: Note): void {
    try {
      if (note.pid) writeFileAtomic.sync(noteFile, JSON.stringify(note));
    } catch (error) {
      log.warn(`${noteFile} could not be written: ${messageOf(error)}`);
    }
  }

  const wasClockSetBack = createClockMonitor();
  let failedProbeCount = 0;
  async function checkServer(): Promise<void> {
    const damage = wasClockSetBack() ? CLOCK_SET_BACK : files.findDamage();
    if (!damage && (await isListening(port))) {
      failedProbeCount = (await isResponding(port, PROBE_TIMEOUTS_MS[failedProbeCount] ?? 0))
        ? 0
        : failedProbeCount + 1;
      if (failedProbeCount < PROBE_TIMEOUTS_MS.length) return;
    }
    if (stopping.signal.aborted) return;
    if (!damage) log.warn('The embedded Temporal server has stopped or does not respond. Starting it again');
    failedProbeCount = 0;
    await killServer(pid, port);
    if (damage) discardDatabase(damage);
    await launchServer();
    restartCount++;
  }

  const stopping = new AbortController();
  async function supervise(): Promise<void> {
    while (await sleep(CHECK_INTERVAL_MS, true, { signal: stopping.signal }).catch(() => false))
      await checkServer().catch((error: unknown) => log.error(messageOf(error)));
  }
  if (orphan) files.markServing();
  const ready = orphan ? Promise.resolve() : launchServer();
  const supervision = ready.then(supervise, () => undefined);

  return {
    address: `${HOST}:${port}`,
    ready,
    isIntact: () => files.findDamage() === undefined,
    getRestartCount: () => restartCount,
    async stop() {
      stopping.abort();
      await supervision;
      await killServer(pid, port);
      rmSync(noteFile, { force: true });
    },
  };
}

/** Returns the note of a server that a killed Tollgate left running, if that is usable, and kills one that is not. */
async function adoptOrphan(data_dir: string, noteFile: string, files: EmbeddedFiles): Promise<Note | undefined> {
  if (!existsSync(noteFile)) return undefined;
  const note = JSON.parse(readFileSync(noteFile, 'utf8')) as Note;
  // A copied data folder holds a note about the original's server.
  if (note.folder_id !== folderId(data_dir) || !signal(note.pid, 0)) return undefined;
  const startTimeoutMs = 5000 - Math.max(0, Date.now() - note.started_at);
  if (!(await waitUntil(() => isListening(note.port), startTimeoutMs))) return undefined;
  const hasUsableFiles = note.data_dir === data_dir && !files.findDamage() && !files.isFromFuture();
  if (hasUsableFiles && (await isResponding(note.port, ORPHAN_PROBE_TIMEOUT_MS))) return note;
  // Two servers must never share the files.
  await killServer(note.pid, note.port);
  return undefined;
}

/** The same by any path and after a move, but not for a copy. */
function folderId(data_dir: string): string {
  const { dev, ino } = statSync(data_dir, { bigint: true });
  return `${dev}:${ino}`;
}
