import type { Command } from 'commander';
import { command } from './command.ts';

const channels = () => import('../commands/channels.ts');

export function addChannelCommands(program: Command): void {
  const channel = program.command('channel').description('connect chat platforms');
  command(
    channel,
    'setup <name>',
    'print Slack’s manifest, or register the commands with Discord or Telegram',
    channels,
    'setUp',
  );
  const hitl = program.command('hitl').description('work with hitl/v0 relays');
  command(hitl, 'verify <url>', 'send a relay one harmless approval, and check its answer', channels, 'verifyRelay')
    .option('--timeout <duration>', 'how long to wait for the answer', '120s')
    .option('--identity <id>', 'who will answer; default: the first member’s `relay`')
    .option('--addr <host:port>', 'where to listen for the answer', '127.0.0.1:0')
    .option('--public-url <url>', 'where the relay reaches that address');
}
