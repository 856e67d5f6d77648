import { appendFileSync, closeSync, fstatSync, fsyncSync, ftruncateSync, openSync, readSync } from 'node:fs';
import { Event } from '../core/audit/events.ts';
import { Refusal } from '../core/errors.ts';
import { parseJson } from '../core/json.ts';
import { tryLock } from '../workers/storage/file-lock.ts';

/** Events hold ids and hashes, so the last line lies well inside this. */
const TAIL_BYTES = 1024 * 1024;
const LINE_START = '{"seq":';

export const lineOf = (event: Event): string => `${JSON.stringify(event)}\n`;

function eventIn(line: string): Event | undefined {
  try {
    const value: unknown = parseJson(line);
    return Event.safeParse(value).success ? (value as Event) : undefined;
  } catch {
    return undefined;
  }
}

/** A file of events that is its own cursor, so the two cannot disagree however its writer is stopped. */
export class Mirror {
  private constructor(
    readonly file: string,
    private readonly descriptor: number,
    private readonly unlock: () => void,
    public last?: Event,
  ) {}

  /** Drops a last line that was only half written. */
  static open(file: string): Mirror {
    const descriptor = openSync(file, 'a+', 0o600);
    const unlock = tryLock(`${file}.lock`);
    if (!unlock) throw new Refusal('conflict', `Another \`tollgate events\` is writing to ${file}.`);
    const { size } = fstatSync(descriptor);
    const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
    readSync(descriptor, tail, 0, tail.length, size - tail.length);
    const whole = tail.subarray(0, tail.lastIndexOf('\n') + 1);
    const [lines, torn] = [whole.toString().trim(), tail.subarray(whole.length)];
    const last = eventIn(lines.slice(lines.lastIndexOf('\n') + 1));
    if ((lines && !last) || !LINE_START.startsWith(torn.subarray(0, LINE_START.length).toString()))
      throw new Refusal('invalid', `${file} does not end with an event, so it is no mirror. Name another file.`);
    ftruncateSync(descriptor, size - torn.length);
    return new Mirror(file, descriptor, unlock, last);
  }

  append(event: Event): void {
    appendFileSync(this.descriptor, lineOf(event));
    this.last = event;
  }

  close(): void {
    fsyncSync(this.descriptor);
    closeSync(this.descriptor);
    this.unlock();
  }
}
