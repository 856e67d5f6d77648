import type { Command } from 'commander';
import { command, wholeNumber } from './command.ts';

const triggers = () => import('../commands/triggers.ts');

export function addTriggerCommands(program: Command): void {
  command(
    program,
    'save <files...>',
    'save automations or folders of them, which turns their triggers on, and start no run',
    triggers,
    'save',
  );
  command(
    program,
    'triggers [automation]',
    'list triggers, what each did last, and when it fires next',
    triggers,
    'list',
  );
  const trigger = program.command('trigger').description('pause, resume and preview triggers');
  command(trigger, 'pause <automation> [id]', 'start no runs from a trigger, or from any of them', triggers, 'pause');
  command(trigger, 'resume <automation> [id]', 'let paused triggers fire again', triggers, 'resume');
  command(
    trigger,
    'preview <schedule>',
    'say when a cron or an interval would fire, with no server',
    triggers,
    'preview',
  )
    .option('--timezone <name>', 'a cron’s time zone; default: UTC')
    .option('--after <time>', 'default: now')
    .option('--count <count>', 'how many firings', wholeNumber, 5);
}
