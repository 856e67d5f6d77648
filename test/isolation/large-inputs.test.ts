import { once } from 'node:events';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { stage } from '../support/stage.ts';

const SECRET = 'a-webhook-secret-for-this-test';
const on = stage(() => ({ webhooks: { orders: { scheme: 'bearer', secret: SECRET } } }));
const PADDING = `# ${'x'.repeat(20_000)}\n`;
const plan = (body: string) => on.server.request('POST', '/plans', { body });

it('reports the same problems for a definition that is read in the child process', async () => {
  const text = 'name: a\nsteps:\n  - { id: a, tool: file.lst }\n  - { id: b, tool: file.list, neds: [a] }\n';
  const [inline, inChild] = [await plan(text), await plan(text + PADDING)];
  expect(inline.json.problems.map(({ line }) => line)).toEqual([3, 4]);
  expect(inChild.json).toEqual(inline.json);
});

it('keeps the digits of a long number in such a definition', async () => {
  const body = `name: exact\nsteps: [{ id: a, tool: file.list }]\noutput: 8123456789012345671\n${PADDING}`;
  await on.server.request('PUT', '/automations/exact', { body });
  expect((await on.server.request('GET', '/automations/exact')).text).toContain('"output":8123456789012345671');
});

it('plans an automation with 15,000 anchors and aliases', async () => {
  const pairs = Array.from({ length: 15_000 }, (_, index) => `  - &a${index} [x]\n  - *a${index}\n`);
  expect((await plan(`name: a\nsteps: [{ id: a, tool: file.list }]\noutput:\n${pairs.join('')}`)).status).toBe(200);
});

it('refuses a request with too many values before parsing it, and does not count those inside text', async () => {
  const sendArguments = (value: unknown) =>
    on.server.request('POST', '/gate/tool-call', { body: { tool: 'a', args: { value } } });
  expect((await sendArguments(Array(300_000).fill(1))).json.detail).toContain('limit of 250000 values');
  expect((await sendArguments('",{'.repeat(300_000))).status).toBe(200);
});

it('accepts a burst of large deliveries that exceeds the buffer budget, plain and compressed', async () => {
  const body = Buffer.from(JSON.stringify('a'.repeat(1_500_000)));
  const deliveries = Array.from({ length: 24 }, (_, index) =>
    on.server.request('POST', '/webhooks/orders', {
      token: SECRET,
      ...(index % 2 ? { body } : { body: gzipSync(body), headers: { 'content-encoding': 'gzip' } }),
    }),
  );
  expect(new Set((await Promise.all(deliveries)).map(({ status }) => status))).toEqual(new Set([202]));
});

it('closes a connection that pipelines a thousand requests', async () => {
  const socket = connect(Number(new URL(on.server.url).port), '127.0.0.1').on('error', () => undefined);
  let received = '';
  socket.on('data', (chunk) => (received += chunk));
  socket.write('GET /runs HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer x\r\n\r\n'.repeat(1000));
  await once(socket, 'close').catch(() => undefined);
  expect(received.split('HTTP/1.1 401').length).toBeLessThan(1000);
  expect((await on.server.request('GET', '/healthz')).status).toBe(200);
});
