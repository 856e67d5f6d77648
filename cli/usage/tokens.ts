import type { Command } from 'commander';
import { command } from './command.ts';

const tokens = () => import('../commands/tokens.ts');

export function addTokenCommands(program: Command): void {
  const token = program.command('token').description('manage members’ tokens');
  command(token, 'create <member>', 'make a token, and print it this once', tokens, 'create');
  command(token, 'list', 'list tokens', tokens, 'list');
  command(token, 'revoke <id>', 'end a token', tokens, 'revoke');
  command(token, 'show', 'print the token that this CLI uses', tokens, 'show');
}
