import { InvalidArgumentError } from 'commander';
import type { Command } from 'commander';
import { command, wholeNumber } from './command.ts';

const load = () => import('../commands/orchestrations.ts');

function counter(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

const IF_MATCH = ['--if-match <revision>', 'only if the draft is still at this revision', counter] as const;

export function addOrchestrationCommands(program: Command): void {
  const parent = program
    .command('orchestration')
    .alias('orchestrations')
    .description('author and publish the graphs that goals follow');
  command(parent, 'list', 'list orchestrations', load, 'list')
    .option('--status <status>', 'draft, published or archived')
    .option('--limit <count>', 'how many to list', wholeNumber, 100);
  command(parent, 'show <name> [version]', 'print the draft as it was saved, or a version', load, 'show');
  command(parent, 'save <file>', 'save a draft, valid or not', load, 'save').option(...IF_MATCH);
  command(parent, 'validate <name>', 'say what stops the draft from being published', load, 'validate');
  command(parent, 'publish <file-or-name>', 'make a version that never changes', load, 'publish').option(...IF_MATCH);
  command(parent, 'dry-run <name> <node> [transition]', 'say what a transition would do', load, 'dryRun')
    .option('--artifact <json>', 'the artifact, as JSON or @file')
    .option('--at <version>', 'default: the draft', counter);
  command(parent, 'versions <name>', 'list the published versions', load, 'versions').option(
    '--limit <count>',
    'how many to list',
    wholeNumber,
    20,
  );
  command(parent, 'compare <name> [from] [to]', 'default: the latest version and the draft', load, 'compare');
  command(parent, 'references <name> [version]', 'compare each pin with its automation', load, 'references');
  command(parent, 'refresh <name>', 'pin the draft to the latest automations', load, 'refresh').option(...IF_MATCH);
  command(parent, 'archive <name>', 'refuse edits and new goals', load, 'archive').option(...IF_MATCH);
  command(parent, 'restore <name>', 'undo archiving', load, 'restore').option(...IF_MATCH);
}
