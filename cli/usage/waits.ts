import type { Command } from 'commander';
import { command, wholeNumber } from './command.ts';

const waits = () => import('../commands/waits.ts');

export function addWaitCommands(program: Command): void {
  command(program, 'waits [id]', 'list what runs and goals wait for, or show one wait', waits, 'show')
    .option('--status <status>', 'only waits with this status, or all', 'waiting')
    .option('--run <id>', 'only this run’s')
    .option('--goal <id>', 'only this goal’s')
    .option('--key <key>', 'only those with this key or condition')
    .option('--limit <count>', 'how many to list', wholeNumber, 20);
  command(program, 'resolve <wait>', 'say that a condition holds, or end a wait early', waits, 'resolve').option(
    '-p, --payload <json>',
    'the payload, as JSON or @file',
  );
}
