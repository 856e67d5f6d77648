import { APPROVE } from '../durability/scene.ts';
import { Server } from '../support/server.ts';

let server: Server, rows: string[];
beforeAll(async () => {
  server = await Server.start();
  for (const decision of [APPROVE, { decision: 'reject', reason: 'private-reason' } as const, APPROVE, APPROVE]) {
    const args = { path: 'note.txt', text: 'private-argument' };
    const gate = await server.gate(await server.run({ steps: [{ id: 'save', tool: 'file.write', args }] }));
    await server.admin.approvals.decide(gate.id, decision);
  }
  await server.cli(['audit', 'export', '--out', 'receipts.jsonl']);
  server.write('key.pem', (await server.cli(['audit', 'key'])).stdout);
  rows = server.read('receipts.jsonl').trim().split('\n');
  await server.kill();
});
afterAll(() => server.remove());

const verify = (lines: string[]) =>
  server.cli(['audit', 'verify', server.write('copy.jsonl', lines.join('\n')), '--key', 'key.pem']);

it('verifies an export with the public key alone, while no server runs', async () => {
  expect(await verify(rows)).toMatchObject({ code: 0, stdout: expect.stringContaining('Valid: 4 receipts') });
});

it('verifies an export that PowerShell has saved as UTF-16, and names a file that is missing', async () => {
  server.write('wide.jsonl', Buffer.from(`\ufeff${rows.join('\r\n')}\r\n`, 'utf16le'));
  const check = (file: string) => server.cli(['audit', 'verify', file, '--key', 'key.pem']);
  expect((await check('wide.jsonl')).stdout).toContain('Valid: 4 receipts');
  expect(await check('lost.jsonl')).toMatchObject({ code: 1, stderr: expect.stringContaining('no such file') });
});

it('exports neither arguments nor reasons', () => {
  expect(rows.join()).not.toContain('private');
});

it.each<[string, number, () => string[]]>([
  ['edited', 2, () => rows.with(1, rows[1].replaceAll('"reject"', '"approve"'))],
  ['dropped', 3, () => rows.toSpliced(2, 1)],
  ['swapped', 1, () => [rows[1], rows[0], ...rows.slice(2)]],
  ['cut off', 4, () => rows.slice(0, 3)],
])('fails and names the row when one was %s', async (_, row, tampered) => {
  expect(await verify(tampered())).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`Not valid: Row ${row} `),
  });
});
