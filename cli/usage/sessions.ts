import type { Command } from 'commander';
import { command } from './command.ts';

const sessions = () => import('../commands/sessions.ts');

export function addSessionCommands(program: Command): void {
  command(program, 'login [member]', 'print a single-use link that signs in to the control panel', sessions, 'login');
  command(program, 'sessions', 'list the control panel’s sessions and unspent links', sessions, 'list');
  command(program, 'logout <session>', 'end a session, or withdraw its link', sessions, 'logout');
}
