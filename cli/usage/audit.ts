import type { Command } from 'commander';
import { command } from './command.ts';

const audit = () => import('../commands/audit.ts');

export function addAuditCommands(program: Command): void {
  const receipts = program.command('audit').description('export and verify receipts');
  command(receipts, 'export', 'print every receipt as JSON lines', audit, 'exportAll').option(
    '-o, --out <file>',
    'write them to a file',
  );
  command(receipts, 'key', 'print the public key that verifies them', audit, 'key');
  command(receipts, 'verify <file>', 'check an export, with no server', audit, 'verify').requiredOption(
    '-k, --key <file>',
    'the public key',
  );
}
