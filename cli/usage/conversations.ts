import type { Command } from 'commander';
import { command, wholeNumber } from './command.ts';

const conversations = () => import('../commands/conversations.ts');

export function addConversationCommands(program: Command): void {
  command(
    program,
    'chat <message...>',
    'send a message to the agent, and print its answer',
    conversations,
    'chat',
  ).option('--in <conversation>', 'continue this conversation');
  command(program, 'drafts', 'list the automation drafts that wait for an answer', conversations, 'drafts');

  const planner = program.command('planner').description('have a model draft an automation');
  command(planner, 'start <description...>', 'describe an automation', conversations, 'startPlan');
  command(planner, 'answer <id> <text...>', 'answer its questions, or ask for a change', conversations, 'answerPlan');
  command(planner, 'show [id]', 'list the sessions, or show one with its draft', conversations, 'showPlan').option(
    '--limit <count>',
    'how many to list',
    wholeNumber,
    20,
  );
  command(planner, 'apply <id>', 'save the draft as a new automation', conversations, 'applyPlan')
    .option('--name <name>', 'save it under this name')
    .option('--revision <number>', 'only if this is still the latest draft', Number);
  command(planner, 'cancel <id>', 'give up a session', conversations, 'cancelPlan');
}
