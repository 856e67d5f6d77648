import { Refusal } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { serveParent } from './child.ts';

export type Tasks = Record<string, (...args: never[]) => unknown>;

/** Values cross the process boundary as JSON text, which keeps every number's digits. */
export interface TaskMethods {
  runTask: (
    name: string,
    argsJson: (string | undefined)[],
  ) => Promise<
    { memory_bytes: number } & ({ result_json: string } | { refusal: ConstructorParameters<typeof Refusal> })
  >;
}

/** Called by the entry point of a `TaskQueue`. */
export function serveTasks(tasks: Tasks): void {
  serveParent({
    async runTask(name, argsJson) {
      try {
        const args = argsJson.map((text) => text && parseJson(text)) as never[];
        return { result_json: JSON.stringify(await tasks[name]?.(...args)), memory_bytes: process.memoryUsage.rss() };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return { refusal: [error.type, error.message, error.details], memory_bytes: process.memoryUsage.rss() };
      }
    },
  } satisfies TaskMethods);
}
