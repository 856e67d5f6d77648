import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { everyItem } from '../../sdk/typescript/index.ts';
import type { Server } from '../support/server.ts';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** A gated step whose effect needs no outside service. */
export const save = (path: string, more = {}) => ({
  id: 'save',
  tool: 'file.write',
  args: { path, text: 'saved' },
  ...more,
});

/** The environment of a process whose clock is ahead. */
export const later = (ms: number) => ({
  NODE_OPTIONS: `--import ${resolve('test/storage/skip-time.js')}`,
  SKIP_MS: ms,
});

/** The environment of a process that dies at the commit of the first value that matches. */
export const crashing = (pattern: string, moment: 'before' | 'after') => ({
  NODE_OPTIONS: `--import ${resolve('test/durability/crash-at-commit.js')}`,
  CRASH_PATTERN: pattern,
  CRASH_MOMENT: moment,
});

export async function allEvents({ admin }: Server, filter = {}) {
  const events = [];
  for await (const event of everyItem((cursor) => admin.events.list({ ...filter, cursor, limit: 500 })))
    events.push(event);
  return events;
}

export const jsonl = (...records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
export const anEvent = (more = {}) => ({ event_id: randomUUID(), event_type: 'run.started', ...more });
