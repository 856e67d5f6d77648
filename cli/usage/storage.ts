import type { Command } from 'commander';
import { command, wholeNumber } from './command.ts';

const transfers = () => import('../commands/transfers.ts');
const upkeep = () => import('../commands/upkeep.ts');
const imports = () => import('../commands/import.ts');
const events = () => import('../commands/events.ts');

const STORE = 'sqlite, sqlite:FOLDER, postgres or postgres://…';
const SCHEMA = 'its PostgreSQL schema; default: TOLLGATE_DATABASE_SCHEMA';

export function addStorageCommands(program: Command): void {
  const storage = program.command('storage').description('move, back up, restore and sweep the store');
  command(storage, 'migrate', 'move every tenant to another store, with no server running', transfers, 'migrate')
    .requiredOption('--from <store>', STORE)
    .requiredOption('--to <store>', STORE)
    .option('--from-schema <name>', SCHEMA)
    .option('--to-schema <name>', SCHEMA);
  command(storage, 'backup <file>', 'write the whole store to one file; the server may run', transfers, 'backUp');
  command(
    storage,
    'restore <file>',
    'fill an empty store from a backup, and hold its open work',
    transfers,
    'restore',
  ).option('--no-hold', 'no server has run on this data since the backup, so nothing can happen twice');
  command(
    storage,
    'reclaim',
    'use a store that was moved, or restored by other means; hold its open work',
    transfers,
    'reclaim',
  );
  command(storage, 'resume', 'resume the runs and goals that the last restore paused', upkeep, 'resume');
  command(
    storage,
    'suspended',
    'list the credentials, grants and triggers that a restore has suspended',
    upkeep,
    'listSuspended',
  );
  command(storage, 'confirm [ids...]', 'put suspended items back in force', upkeep, 'confirmSuspended').option(
    '--all',
    'every item that is still suspended',
  );
  command(storage, 'sweep', 'remove now what retention no longer keeps', upkeep, 'sweep');

  command(
    program,
    'import <paths...>',
    'take handoffs, sessions and event logs from files or folders',
    imports,
    'run',
  ).option('--keep', 'leave every file where it is');
  command(program, 'imported [kind] [id]', 'list imported files, or the records of a kind', imports, 'show')
    .option('--run <id>', 'only records that name this run')
    .option('--limit <count>', 'how many to list', wholeNumber, 20);

  command(program, 'events', 'print events as JSON lines', events, 'events')
    .option('-f, --follow', 'go on until stopped; with no other start, from now')
    .option('-o, --out <file>', 'append to a file, going on from its last line')
    .option('--cursor <seq>', 'start after this event')
    .option('--type <types>', 'such as approval.requested,run.*')
    .option('--run <id>', 'only this run’s')
    .option('--goal <id>', 'only this goal’s')
    .option('--since <time>', 'at or after this time')
    .option('--until <time>', 'before this time');
}
