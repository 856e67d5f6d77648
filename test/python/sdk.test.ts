import { execFile } from 'node:child_process';
import { compileSchema } from '../../core/documents/json-schema.ts';
import { stage } from '../support/stage.ts';

const run = (program: string, args: string[], env = {}, timeout = 0) =>
  new Promise<{ code: unknown; output: string }>((resolve) => {
    execFile(program, args, { env: { ...process.env, ...env }, timeout }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, output: stdout + stderr }),
    );
  });

async function succeeds(...command: Parameters<typeof run>): Promise<string> {
  const { code, output } = await run(...command);
  if (code !== 0) throw new Error(output);
  return output;
}

const FIRST_INSTALL_MS = 600_000;
beforeAll(() => succeeds(process.execPath, ['scripts/python-env.js']), FIRST_INSTALL_MS);

const scene = stage(() => ({
  members: { ada: { role: 'approver' }, coder: { role: 'agent' } },
  webhooks: { payments: { scheme: 'bearer', secret: 'the-secret-of-the-payments-webhook' } },
  tools: [
    { match: 'look_up', effect: 'read' },
    { match: 'billing.refund', when: 'args.amount > 1000', deny: true },
    { match: 'billing.refund', effect: 'write' },
  ],
}));

it('keeps the generated types and methods in step with the routes', async () => {
  expect(await run(process.execPath, ['scripts/generate-python.js', '--check'])).toEqual({ code: 0, output: '' });
});

it('describes webhooks in the OpenAPI document as they answer', async () => {
  const { paths } = (await scene.server.request('GET', '/openapi.json')).json;
  const token = 'the-secret-of-the-payments-webhook';
  const { status, json } = await scene.server.request('POST', '/webhooks/payments', { token, body: {} });
  const { schema } = paths['/webhooks/{name}'].post.responses[status].content['application/json'];
  expect(compileSchema(schema, false)(json)).toEqual([]);
});

it('passes its own tests, as pip installs it, against a live server', async () => {
  const { server, world } = scene;
  server.write('workspace/note.txt', '');
  world.on('/kill', () => server.kill().then(() => ({})));
  world.on('/boot', () => server.boot().then(() => ({})));
  const env = { TOLLGATE_URL: server.url, TOLLGATE_API_TOKEN: server.token, STAGE_URL: world.url };
  const args = ['-B', '-m', 'pytest', '-q', '-W', 'error', '-p', 'no:cacheprovider', 'test/python'];
  expect(await succeeds('.venv/bin/python', args, env, 200_000)).toMatch(/\d+ passed/);
}, 240_000);
