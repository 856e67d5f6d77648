import type { Command } from 'commander';
import { command } from './command.ts';

const checks = () => import('../commands/check.ts');
const doctor = () => import('../commands/doctor.ts');

export function addCheckCommands(program: Command): void {
  command(program, 'validate [files...]', 'report every mistake in the config and in automations', checks, 'validate');
  command(program, 'plan <file>', 'say which steps will ask, and why', checks, 'plan');
  command(program, 'tools [pattern]', 'list each tool’s class, and why', checks, 'tools');
  command(program, 'doctor', 'check this machine, the config and the server', doctor, 'doctor');
}
