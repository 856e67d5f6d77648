import type { Command } from 'commander';
import { command, repeated, wholeNumber } from './command.ts';

const runner = () => import('../commands/run.ts');
const runs = () => import('../commands/runs.ts');

export function addRunCommands(program: Command): void {
  command(program, 'run <file-or-name>', 'save and start an automation, and follow it to its end', runner, 'run')
    .option('-i, --input <name=value>', 'an input, or all of them as JSON or @file; repeatable', repeated)
    .option('-d, --detach', 'print the run and return at once')
    .option('--idempotency-key <key>', 'with the same key again, follow the same run');
  command(program, 'runs [id]', 'list runs, or show one', runs, 'show')
    .option('--status <status>', 'only runs with this status')
    .option('--automation <name>', 'only runs of this automation')
    .option('--limit <count>', 'how many to list', wholeNumber, 20);
  command(
    program,
    'transcript <run> <step>',
    'show what an agent was told, said and called',
    runs,
    'transcript',
  ).option('--item <index>', 'its index in a for_each', wholeNumber);
  command(program, 'pause <run>', 'start no more of a run’s calls', runs, 'pause');
  command(program, 'resume <run>', 'carry on with a paused run', runs, 'resume');
  command(program, 'cancel <run>', 'end a run and withdraw its approvals', runs, 'cancel');
  command(program, 'retry <run>', 'carry on from the step that stopped a run', runs, 'retry')
    .option('--latest', 'continue on the latest version of its automation')
    .option('--from-step <step>', 'run this step and those after it again, as after a rollback');
}
