import { LLMock } from '@copilotkit/aimock';
import { MCP_FAILURE_TEXT } from '../support/mcp-endpoint.ts';

/** A model on loopback. It calls `bank.pay` with its prompt as the ref, and repeats the call after each isError. */
export async function startMockModel(): Promise<LLMock> {
  const model = new LLMock({ port: 0, chunkSize: 2000, journalMaxEntries: 1 } as any);
  model.addFixture({
    match: { predicate: () => true },
    response({ messages }) {
      const { role, content } = messages.at(-1);
      if (role === 'tool' && !(content as string).includes(MCP_FAILURE_TEXT)) return { content: 'Done.' };
      const prompt = messages.find((message) => message.role === 'user').content as string;
      return { toolCalls: [{ name: 'bank_pay', arguments: JSON.stringify({ json: { ref: prompt, amount: 1 } }) }] };
    },
  });
  await model.start();
  return model;
}
