import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { brotliDecompressSync } from 'node:zlib';
import { call, mcpClient } from '../gate/agents.ts';
import { Server } from '../support/server.ts';
import { CONFIG, FIXTURE_DIRECTORY, writeProjectFiles } from './format-21-project.ts';

const { ids, payments } = JSON.parse(readFileSync(`${FIXTURE_DIRECTORY}/work.json`, 'utf8'));
let server: Server;

beforeAll(async () => {
  server = await Server.start(CONFIG, {
    env: { TOLLGATE_DATABASE_URL: undefined },
    prepare(fresh) {
      writeProjectFiles(fresh, pathToFileURL('dist/sdk/typescript/index.js').href);
      fresh.write('.tollgate/tollgate.db', brotliDecompressSync(readFileSync(`${FIXTURE_DIRECTORY}/tollgate.db.br`)));
      fresh.write('payments.log', payments);
    },
  });
});
afterAll(() => server?.remove());

/** The idempotency key of each payment that was made under `name`. */
const listKeys = (name: string) =>
  server
    .read('payments.log')
    .split('\n')
    .filter((line) => line.startsWith(`${name} `))
    .map((line) => line.split(' ')[1]);

const runAgain = ({ id }: { id: string }) =>
  server.admin.approvals.decide(id, { decision: 'approve', choice: 'run_again' });

it.each([
  ['check_false', 1],
  ['retried', 2],
])('asks before a retry of the failed run %s, and shows its %i unknown attempts', async (name, attemptCount) => {
  await server.admin.runs.retry(ids[name]);
  const question = await server.gate(ids[name]);
  expect(question.source).toBe('uncertain_write');
  expect(question.attempts).toMatchObject(listKeys(name).map((key) => ({ effect: 'unknown', idempotency_key: key })));
  expect(listKeys(name)).toHaveLength(attemptCount);
});

it('asks only about the failed item of a loop', async () => {
  await server.admin.runs.retry(ids.loop);
  expect(await server.gates(ids.loop, 1)).toMatchObject([{ source: 'uncertain_write', item: 1 }]);
  expect(listKeys('loop')).toHaveLength(2);
});

it('keeps a write that succeeded', async () => {
  await server.admin.runs.retry(ids.paid);
  const run = await server.ended(ids.paid);
  expect(run).toMatchObject({ status: 'succeeded', steps: [{ write_attempts: [{ effect: 'applied' }] }, {}] });
  expect(listKeys('paid')).toHaveLength(1);
});

it('refuses a plain retry after a rollback', async () => {
  await expect(server.admin.runs.retry(ids.rolled_back)).rejects.toMatchObject({ status: 409 });
});

it.each(['asked', 'in_flight'])('sends the open write %s once more on run_again, with its first key', async (name) => {
  const [key] = listKeys(name);
  await runAgain(await server.gate(ids[name]));
  expect((await server.ended(ids[name])).status).toBe('succeeded');
  expect(listKeys(name)).toEqual([key, key]);
});

it('asks again when an agent repeats a gateway call whose question was answered with fail', async () => {
  const listQuestions = async () =>
    (await server.admin.approvals.pending({})).items.filter(({ requested_by }) => requested_by === 'coder');
  await server.admin.approvals.decide((await listQuestions())[0].id, { decision: 'approve', choice: 'fail' });
  const agent = await mcpClient(server);
  const pay = () => call(agent, 'bank.pay', { name: 'gateway', fault: 'throw' });
  expect((await pay()).structuredContent).toMatchObject({ status: 'in_doubt', approval_id: ids.gateway });
  await pay();
  await agent.close();
  expect(await listQuestions()).toMatchObject([{ source: 'uncertain_write', attempts: [{ effect: 'unknown' }] }]);
  expect(listKeys('gateway')).toHaveLength(1);
});
