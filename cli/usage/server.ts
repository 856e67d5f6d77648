import { Option } from 'commander';
import type { Command } from 'commander';
import { DEFAULT_PORT } from '../../core/network.ts';
import { ROLES } from '../../workers/roles.ts';
import { command, wholeNumber } from './command.ts';

const server = () => import('../commands/serve.ts');
const starter = () => import('../commands/init.ts');

export function addServerCommands(program: Command): void {
  command(program, 'init [folder]', 'write a config and an example to start from', starter, 'init');
  command(program, 'serve', 'run the API, the worker and, unless told of one, Temporal', server, 'serve')
    .option('--port <port>', 'the port to listen on', wholeNumber, DEFAULT_PORT)
    .option('--host <host>', 'the address to bind', '127.0.0.1')
    .addOption(new Option('--role <roles...>', 'only these parts; default: all').choices(ROLES).conflicts('example'))
    .option('--example', 'also write the example, if it is missing, and start it')
    .option('--unsafe-no-api-token', 'let any program on this machine act as the admin');
}
