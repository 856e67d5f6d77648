import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { StdioServerParameters } from '@modelcontextprotocol/client/stdio';
import type { NumberMask } from '../../core/exact-json.ts';
import { stopWithDescendants } from '../processes/descendants.ts';
import { installStdioReader } from './stdio-reader.ts';

/** The SDK's `close` signals only the process that it spawned. Behind `npx` or a shell, the server is a descendant of that. */
export function createStdioTransport(parameters: StdioServerParameters, numbers: NumberMask): StdioClientTransport {
  const transport = installStdioReader(new StdioClientTransport(parameters), numbers);
  const closeProcess = transport.close.bind(transport);
  transport.close = () => (transport.pid === null ? closeProcess() : stopWithDescendants(transport.pid, closeProcess));
  return transport;
}
