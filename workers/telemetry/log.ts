import { pino } from 'pino';
import type { DestinationStream, Logger } from 'pino';
import { codeOf, messageOf, Refusal } from '../../core/errors.ts';
import { setting } from '../config/places.ts';
import { scrub } from './secrets.ts';

const LEVELS = ['debug', 'info', 'warn', 'error', 'fatal', 'silent'];
const CAUSES = 3;

/** Tracing sets this, so that the log need not load it. */
export const logContext = { fields: (): object => ({}) };

/** Only the frames: a stack begins with a copy of the message. */
export const framesOf = (error: unknown): string[] =>
  String((error as Partial<Error> | undefined)?.stack)
    .replace(messageOf(error), '')
    .match(/^ +at .*$/gm) ?? [];

/** An error's other fields are left out, as libraries keep whole requests and rows in them. */
function describeError(error: unknown, causes = CAUSES): object {
  const { name, cause } = Object(error) as Partial<Error>;
  const code = codeOf(error);
  return {
    type: name,
    message: messageOf(error),
    code: typeof code === 'object' ? undefined : code,
    stack: framesOf(error).join('\n') || undefined,
    cause: cause && causes > 0 ? describeError(cause, causes - 1) : undefined,
  };
}

/** Each string is scrubbed as it was before JSON escaped it. */
const scrubLine = (line: string): string =>
  `${JSON.stringify(JSON.parse(line, (_key, value: unknown) => (typeof value === 'string' ? scrub(value) : value)))}\n`;

export function createLog(roles: readonly string[], destination: DestinationStream): Logger {
  const level = (setting('TOLLGATE_LOG_LEVEL') ?? 'info').toLowerCase();
  if (!LEVELS.includes(level)) throw new Refusal('invalid', `TOLLGATE_LOG_LEVEL must be one of ${LEVELS.join(', ')}.`);
  return pino(
    {
      level,
      base: { role: roles.join() },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: (error) => describeError(error) },
      mixin: () => logContext.fields(),
      hooks: { streamWrite: scrubLine },
    },
    destination,
  );
}

/** The server's one log: JSON lines on stderr. */
export function openLog(roles: readonly string[]): Logger {
  const log = createLog(roles, pino.destination({ dest: 2, sync: true }));
  // Node's own reports are not JSON, and print every field of an error.
  process.removeAllListeners('warning').on('warning', (err) => log.warn({ err }, 'Node.js gave a warning'));
  process.on('uncaughtException', (err) => {
    log.fatal({ err }, 'An error that nothing handled has stopped the server');
    process.exit(1);
  });
  return log;
}
