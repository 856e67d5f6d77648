import type { Command } from 'commander';
import { command, repeated, wholeNumber } from './command.ts';

const approvals = () => import('../commands/approvals.ts');

export function addApprovalCommands(program: Command): void {
  command(program, 'pending [id]', 'list what waits for a decision, or show one approval whole', approvals, 'pending')
    .option('--mine', 'only what waits for me')
    .option('--run <id>', 'only this run’s')
    .option('--limit <count>', 'how many to list', wholeNumber, 20);
  command(program, 'approve <ids...>', 'approve, or edit and approve', approvals, 'approve')
    .option('-r, --reason <text>', 'why')
    .option('--set <path=value>', 'change one argument, such as json.amount=50; repeatable', repeated)
    .option('--args <json>', 'replace all the arguments, as JSON or @file')
    .option('--choice <choice>', 'one of the approval’s choices, such as mark_done or raise')
    .option('--value <json>', 'what goes with the choice, such as a result or new caps');
  command(program, 'reject <ids...>', 'reject; the call is never made', approvals, 'reject').option(
    '-r, --reason <text>',
    'why',
  );
  command(
    program,
    'rework <id> [feedback...]',
    'send back, to be done again and asked anew',
    approvals,
    'rework',
  ).option('-r, --reason <text>', 'the feedback');
}
