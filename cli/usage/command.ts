import { InvalidArgumentError } from 'commander';
import type { Command } from 'commander';

export function wholeNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Expected a whole number up to 65535.');
  return Number(text);
}
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/**
 * A command's code loads only when it runs, so that the quick ones stay quick.
 * Its handler takes the options, then the arguments, and may give an exit code.
 */
export function command<Name extends string>(
  parent: Command,
  usage: string,
  description: string,
  load: () => Promise<Record<Name, (...input: never[]) => unknown>>,
  name: Name,
): Command {
  const made = parent.command(usage).description(description);
  return made.action(async () => {
    const code = await (
      await load()
    )[name](...([made.optsWithGlobals(), ...(made.processedArgs as unknown[])] as never[]));
    if (typeof code === 'number') process.exitCode = code;
  });
}
