import { setTimeout as sleep } from 'node:timers/promises';
import { MCP_FAILURE_TEXT } from '../support/mcp-endpoint.ts';
import type { Client } from './client.ts';
import type { Case } from './evidence.ts';

export const GATEWAY_MEMBER = 'coder';
const WAIT_SECONDS = 5;
const REPEAT_DELAY_MS = 250;

/** Repeats the call until the gateway gives a result that `isFinal` accepts. */
async function callTool(client: Client, { label }: Case['gateway'], params: object, isFinal: (result: any) => unknown) {
  const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
  for (; ; await sleep(REPEAT_DELAY_MS)) {
    const { status, text, json } = await client.send('POST', `/mcp?run_id=${label}`, request, { as: GATEWAY_MEMBER });
    if (status !== 200) throw new Error(`POST /mcp returned ${status}: ${text}`);
    const { result } = json ?? JSON.parse(/^data: (.+)$/m.exec(text)?.[1] ?? '{}');
    if (result && isFinal(result)) return result;
  }
}

/**
 * Pays through the MCP gateway as an outside agent, and records the outcome in `testCase`. Once it has an approval id
 * it waits on that id, because the same call after a delivered outcome would be a new write.
 */
export async function payThroughGateway(client: Client, testCase: Case): Promise<void> {
  const { gateway } = testCase;
  const call = { name: 'bank.pay', arguments: gateway.args };
  const pending = await callTool(client, gateway, call, ({ structuredContent }) => structuredContent?.approval_id);
  const { approval_id } = pending.structuredContent;
  testCase.ids = [approval_id];

  const getOutcome = ({ structuredContent, isError }) =>
    structuredContent?.approval_id ? structuredContent.status : isError ? 'tool_error' : 'succeeded';
  // An error with neither an approval id nor the bank's text is the gateway's own, such as a database outage.
  const isFinal = (result) =>
    getOutcome(result) === 'tool_error'
      ? result.content[0].text === MCP_FAILURE_TEXT
      : getOutcome(result) !== 'pending';
  const wait = { name: 'wait_for_approval', arguments: { approval_id, wait: WAIT_SECONDS } };
  gateway.outcome = getOutcome(await callTool(client, gateway, wait, isFinal));
}
