import type { Command } from 'commander';
import { HARNESSES } from '../hook/harnesses.ts';
import { command, wholeNumber } from './command.ts';

const TOKEN_FILE = ['--token-file <file>', 'an agent’s token; default: TOLLGATE_API_TOKEN'] as const;

export function addGateCommands(program: Command): void {
  const mcp = command(
    program,
    'mcp',
    'serve the gateway to an agent over stdio',
    () => import('../commands/mcp.ts'),
    'bridge',
  )
    .option(...TOKEN_FILE)
    .option('--agent <label>', 'what cards and receipts call the agent')
    .option('--run <label>', 'what they call this session');
  const logins = () => import('../commands/mcp-logins.ts');
  command(mcp, 'login <server>', 'log Tollgate in to an MCP server that uses OAuth', logins, 'login').option(
    '--port <port>',
    'where the browser comes back to, on this machine; default: any free one',
    wholeNumber,
  );
  command(mcp, 'logout <server>', 'forget an MCP server’s tokens, and ask it to revoke them', logins, 'logout');
  command(mcp, 'status', 'list the logins to MCP servers', logins, 'status');

  const hook = program.command('hook').description('gate a coding agent’s own tools');
  const installer = () => import('../hook/install.ts');
  command(hook, 'install [harnesses...]', 'add the hook to a project’s settings', installer, 'install')
    .option('--member <name>', 'the agent, for whom a token is made; default: the config’s only one')
    .option('--token-file <file>', 'use this agent’s token, and make none')
    .option('--dir <folder>', 'the project', '.')
    .option('--user', 'for all of this user’s projects')
    .option('--wait <seconds>', 'how long a call waits for a person', wholeNumber, 300);
  // These are here for --help. main.ts runs a hook without loading the rest of the program.
  for (const name of Object.keys(HARNESSES)) {
    hook
      .command(name)
      .description('answer this harness about the call on stdin')
      .option(...TOKEN_FILE)
      .option('--wait <seconds>', 'how long the call waits for a person; default: 25')
      .action(() => hook.error(`error: put every option after "hook ${name}".`));
  }
}
