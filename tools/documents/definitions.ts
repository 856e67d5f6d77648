import type { Config } from '../../core/config/schema.ts';
import { tooLarge } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { yieldIfBusy } from '../../store/time-slice.ts';
import { TaskQueue } from '../processes/task-queue.ts';
import { DEFINITION_TASKS } from './definition-tasks.ts';

type DefinitionTasks = typeof DEFINITION_TASKS;

const MAX_INLINE_LENGTH = 8 * 1024;
const MAX_INLINE_ALIASES = 2;

/** It errs toward true: a glob or a cron line beside an `&&` counts too. */
const mayExpand = (text: string): boolean =>
  text.includes('&') && (text.match(/\*\S/g)?.length ?? 0) > MAX_INLINE_ALIASES;

const queue = new TaskQueue<DefinitionTasks>(
  new URL('definition-host.js', import.meta.url),
  LIMITS.definition_reading_seconds,
);

/** Runs a task on the main thread if its text is short and cannot expand, and otherwise in a child process. */
export async function runDefinitionTask<Name extends keyof DefinitionTasks>(
  config: Config,
  name: Name,
  ...args: Parameters<DefinitionTasks[Name]>
): Promise<ReturnType<DefinitionTasks[Name]>> {
  const [text] = args;
  type Result = ReturnType<DefinitionTasks[Name]>;
  if (Buffer.byteLength(text) > LIMITS.document_bytes) throw tooLarge('The file', LIMITS.document_bytes);
  if (text.length > MAX_INLINE_LENGTH || mayExpand(text)) return (await queue.runTask(config, name, ...args)) as Result;
  await yieldIfBusy();
  return (DEFINITION_TASKS[name] as (...given: typeof args) => Result)(...args);
}
