// The project in which scripts/record-format-21-writes.js made its runs, and in which backfill.test.ts continues them.

export const FIXTURE_DIRECTORY = 'test/fixtures/format-21-writes';

export const CONFIG = {
  sealing: { key_file: 'sealing.key' },
  members: { coder: { role: 'agent' } },
  functions: { bank: { module: './bank.js' } },
  tools: [{ match: 'bank.pay', effect: 'write', risk: 'low', approval: { expires_after: '3650d' } }],
  approval_policy: { auto_approve: [{ risk: 'low', tool: 'bank.pay' }] },
  gate: { hold: '500ms' },
};

/** `pay` logs each call. While the file `faulty` exists, it then throws or hangs if `fault` says so, and `look` refuses. */
const createBankModule = (sdkUrl: string) => `
import { appendFileSync, existsSync } from 'node:fs';
import { defineTool, ToolRefusal, z } from '${sdkUrl}';

export const pay = defineTool({
  description: 'Pays',
  effect: 'write',
  input: z.object({ name: z.string(), fault: z.string().optional() }),
  async run({ name, fault }, { idempotency_key }) {
    appendFileSync('payments.log', name + ' ' + idempotency_key + '\\n');
    if (existsSync('faulty') && fault === 'throw') throw new Error('The connection was reset.');
    if (existsSync('faulty') && fault === 'hang') await new Promise(() => undefined);
    return { paid: name };
  },
});

export const look = defineTool({
  description: 'Reads',
  effect: 'read',
  input: z.object({}),
  run() {
    if (existsSync('faulty')) throw new ToolRefusal('Not found.');
    return {};
  },
});
`;

export function writeProjectFiles(server: { write: (file: string, text: string) => unknown }, sdkUrl: string): void {
  server.write('sealing.key', Buffer.alloc(32, 'test key').toString('base64'));
  server.write('bank.js', createBankModule(sdkUrl));
}
