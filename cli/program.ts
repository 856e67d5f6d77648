import { Command, CommanderError } from 'commander';
import { VERSION } from '../workers/package.ts';
import { reportError } from './output.ts';
import { addApprovalCommands } from './usage/approvals.ts';
import { addAuditCommands } from './usage/audit.ts';
import { addChannelCommands } from './usage/channels.ts';
import { addCheckCommands } from './usage/checks.ts';
import { addConversationCommands } from './usage/conversations.ts';
import { addGateCommands } from './usage/gate.ts';
import { addGoalCommands } from './usage/goals.ts';
import { addGrantCommands } from './usage/grants.ts';
import { addKnowledgeCommands } from './usage/knowledge.ts';
import { addOrchestrationCommands } from './usage/orchestrations.ts';
import { addRunCommands } from './usage/runs.ts';
import { addSealingCommands } from './usage/sealing.ts';
import { addServerCommands } from './usage/server.ts';
import { addSessionCommands } from './usage/sessions.ts';
import { addStorageCommands } from './usage/storage.ts';
import { addTokenCommands } from './usage/tokens.ts';
import { addTriggerCommands } from './usage/triggers.ts';
import { addWaitCommands } from './usage/waits.ts';

export const program = new Command('tollgate')
  .description('Durable workflows in which each risky action waits for a person.')
  .version(VERSION)
  .option('--json', 'print JSON')
  .option('--config <file>', 'default: ./tollgate.yaml')
  .option('--data-dir <folder>', 'default: .tollgate beside the config')
  .option('--url <url>', 'the server; default: TOLLGATE_URL, or the one running on the data folder')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help to see what the command takes.')
  .exitOverride();

addServerCommands(program);
addCheckCommands(program);
addRunCommands(program);
addApprovalCommands(program);
addTokenCommands(program);
addAuditCommands(program);
addChannelCommands(program);
addGateCommands(program);
addGrantCommands(program);
addWaitCommands(program);
addTriggerCommands(program);
addOrchestrationCommands(program);
addGoalCommands(program);
addKnowledgeCommands(program);
addConversationCommands(program);
addSessionCommands(program);
addStorageCommands(program);
addSealingCommands(program);

export async function runProgram(): Promise<void> {
  // A reader such as `head` may leave before all is printed.
  process.stdout.on('error', () => process.exit());

  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) reportError(error, program.opts());
    process.exitCode = error instanceof CommanderError ? Math.sign(error.exitCode) * 2 : 1;
  }
  // A team's own tool module may hold the process open. Both streams are flushed first.
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}
