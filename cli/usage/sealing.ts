import type { Command } from 'commander';
import { command } from './command.ts';

const handlers = () => import('../commands/keys.ts');

export function addSealingCommands(program: Command): void {
  const keys = program.command('keys').description('manage the keys that seal the store');
  command(keys, 'generate <file>', 'write a new master key file', handlers, 'generate');
  command(keys, 'status', 'list the data keys, and say how far a rotation has come', handlers, 'status');
  command(
    keys,
    'rotate',
    'reseal everything with a new data key, and follow that to its end',
    handlers,
    'rotate',
  ).option('-d, --detach', 'return once it has begun');
  command(keys, 'rewrap', 'wrap the data keys with the config’s master key', handlers, 'rewrap');
}
