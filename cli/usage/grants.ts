import { Option } from 'commander';
import type { Command } from 'commander';
import { command, wholeNumber } from './command.ts';

const grants = () => import('../commands/grants.ts');
const explainer = () => import('../commands/policy.ts');

export function addGrantCommands(program: Command): void {
  const grant = program.command('grant').description('let calls like an approved one go without asking');
  command(grant, 'create <approval>', 'approve a call, and later ones like it', grants, 'create')
    .option('--when <condition>', 'which arguments, such as "args.amount < 50"; default: only the same ones')
    .addOption(new Option('--any-args', 'any arguments').conflicts('when'))
    .addOption(new Option('--scope <scope>', 'whose calls; default: run').choices(['run', 'agent', 'member', 'anyone']))
    .option('--for <duration>', 'how long it lasts; default: 1h')
    .option('--uses <count>', 'how many calls it covers; default: 50', wholeNumber)
    .option('-r, --reason <text>', 'why');
  command(grant, 'list', 'list active grants', grants, 'list')
    .option('--all', 'also those that are used up, expired or revoked')
    .option('--limit <count>', 'how many to list', wholeNumber, 100);
  command(grant, 'revoke <id>', 'end a grant', grants, 'revoke');

  const policy = program.command('policy').description('ask the policy about a call');
  command(policy, 'explain <tool>', 'say what a call would get, and why', explainer, 'explain')
    .option('--args <json>', 'its arguments, as JSON or @file')
    .addOption(new Option('--source <source>', 'where it is made').choices(['step', 'tool_gate', 'gateway']))
    .option('--member <name>', 'who makes it; default: you')
    .option('--automation <name>', 'the automation that makes it')
    .option('--step <id>', 'the step of that automation')
    .option('--agent <label>', 'what an outside caller calls itself')
    .option('--run <id>', 'a run, or an outside caller’s label for one');
}
