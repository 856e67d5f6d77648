// An MCP server that, like one in Python or Go, keeps every digit. It works on the text of each message.
import { createInterface } from 'node:readline';

const INPUT_SCHEMA = '{"type":"object","properties":{"number":{"type":"number","maximum":1e100}}}';
const OUTPUT_SCHEMA = '{"type":"object","properties":{"number":{"type":"number"},"text":{"pattern":"^(a+)+$"}}}';
const TOOLS = `[
  {"name":"parse","inputSchema":{"type":"object"},"outputSchema":${OUTPUT_SCHEMA}},
  {"name":"store","inputSchema":${INPUT_SCHEMA}}
]`.replaceAll('\n', '');

/** `parse` returns its argument `json` as structured content. `store` returns the text of the request. */
export function handleMessage(text) {
  const { id, method, params } = JSON.parse(text);
  if (id === undefined) return undefined;
  const respond = (member) => `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${member}}`;
  if (method === 'initialize') {
    const result = {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'exact', version: '1' },
    };
    return respond(`"result":${JSON.stringify(result)}`);
  }
  if (method === 'tools/list') return respond(`"result":{"tools":${TOOLS}}`);
  if (method !== 'tools/call') return respond('"error":{"code":-32601,"message":"Unknown method"}');
  if (params.name === 'store') return respond(`"result":${JSON.stringify({ content: [{ type: 'text', text }] })}`);
  const content = JSON.stringify([{ type: 'text', text: params.arguments.json }]);
  return respond(`"result":{"content":${content},"structuredContent":${params.arguments.json}}`);
}

if (import.meta.main) {
  for await (const line of createInterface({ input: process.stdin })) {
    const response = handleMessage(line);
    if (response) console.log(response);
  }
}
