import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { parseConfig } from '../../core/config/parse.ts';
import { egressOf } from '../../tools/egress/egress.ts';
import { providerEmbedder } from '../../tools/embeddings/provider.ts';
import { callModel } from '../../tools/models/model.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

// In the server, every name leads to this test's own service, and no resolver is asked.
const ALL_NAMES_HERE = `import dns from 'node:dns'; import { syncBuiltinESMExports } from 'node:module';
  const { lookup } = dns;
  dns.lookup = (name, ...rest) => lookup(name.endsWith('.example') ? '127.0.0.1' : name, ...rest);
  syncBuiltinESMExports();`;
const env: Record<string, string> = {
  NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(ALL_NAMES_HERE)}`,
  NO_PROXY: 'public.example,corp.example',
};
const tunnels: string[] = [];
let port: number;
const proxy = createServer().on('connect', ({ url }, socket) => {
  tunnels.push(url);
  socket.on('error', () => undefined);
  if (url.startsWith('barred')) return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  socket.pipe(connect(port, '127.0.0.1').on('error', () => undefined)).pipe(socket);
});
afterAll(() => void proxy.close());
const at = (name: string, path = '') => `http://${name}.example:${port}${path}`;

const on = stage(
  async (world) => {
    port = Number(new URL(world.url).port);
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    env.HTTP_PROXY = `http://127.0.0.1:${(proxy.address() as any).port}`;
    return {
      http: { allow: [world.host, `*.example:${port}`] },
      egress: { private: ['corp.example'] },
      mcp: { crm: { url: at('public', '/mcp') } },
      models: { default: { provider: 'openai-compatible', base_url: at('public', '/v1'), model: 'small' } },
      channels: { relay: { url: at('public', '/relay'), secret: 'a-long-enough-secret' } },
    };
  },
  { env },
);
const get = (url: string) => on.finish({ steps: [{ id: 'a', tool: 'http.get', args: { url } }] });
async function post(url: string) {
  const id = await on.server.run({ steps: [{ id: 'a', tool: 'http.post', args: { url }, retry: { attempts: 1 } }] });
  await on.approve(await on.server.gate(id));
  return on.server.ended(id);
}

it('lets no kind of request follow a public name to a private address', async () => {
  const blocked = expect.stringMatching(/public\.example resolves to 127\.0\.0\.1.*egress\.private/);
  on.world.on('/moved', (_, response) => void response.writeHead(302, { location: at('public', '/read') }).end());
  const runs = await Promise.all([
    get(at('public', '/read')),
    get(`${on.world.url}/moved`),
    post(at('public', '/write')),
    on.finish({ steps: [{ id: 'a', agent: { prompt: 'Hello' } }] }),
  ]);
  for (const run of runs) expect(run).toMatchObject({ status: 'failed', error: { message: blocked } });
  expect((await on.server.admin.tools.list()).unavailable).toEqual([{ source: 'crm', error: blocked }]);
  const run_id = await on.server.run({ steps: [on.post('a', '/never')] });
  const undelivered = async () =>
    (await on.server.admin.events.list({ type: 'approval.delivery_failed', run_id })).items[0];
  expect(await eventually(undelivered)).toMatchObject({ data: { error: blocked } });
  expect(on.world.requests.map(({ path }) => path)).toEqual(['/moved']);
});

it('reaches a private address by a name that the config lists', async () => {
  expect((await get(at('corp', '/listed'))).status).toBe('succeeded');
  expect(tunnels).toEqual([]);
});

it('goes through the proxy, and knows that a write which the proxy barred never left', async () => {
  expect((await get(at('far', '/proxied'))).status).toBe('succeeded');
  expect(await post(at('barred', '/write'))).toMatchObject({ error: { message: expect.stringContaining('403') } });
  expect([...new Set(tunnels)]).toEqual([`far.example:${port}`, `barred.example:${port}`]);
});

it('keeps the config’s credentials out of what models read, and reports each call', async () => {
  const { config } = parseConfig(
    `{ http: { headers: { api.example.com: { authorization: 'Bearer the-"crm"-key' } } },
       models: { default: { provider: openai-compatible, base_url: "${on.world.url}/v1", model: small } } }`,
    {},
  );
  const [egress, model, text] = [egressOf(config), config.models.default, 'KEY=the-"crm"-key'];
  const signal = new AbortController().signal;
  on.world.on('/v1/embeddings', () => ({ data: [{ embedding: [1] }] }));
  on.world.on('/v1/chat/completions', () => ({ choices: [{ message: { content: 'Hi' }, finish_reason: 'stop' }] }));
  const calls = [];
  const note = (call) => calls.push(call);
  subscribe('tollgate:egress', note);
  const messages: any = [{ role: 'user', content: text }];
  await callModel(egress, model, { system: text, messages, tools: [], max_output_tokens: 9, streams: false }, signal);
  await providerEmbedder(model, config).embed([text], signal);
  await expect(egress.fetchFor('mcp')(on.world.url)).rejects.toThrow('is not allowed');
  unsubscribe('tollgate:egress', note);

  expect(on.sent('/v1/chat/completions')[0].messages.map(({ content }) => content)).toEqual(
    Array(2).fill('KEY=[hidden]'),
  );
  expect(on.sent('/v1/embeddings')[0].input).toEqual(['KEY=[hidden]']);
  expect(calls).toMatchObject([
    { tenant: 'local/default/default', purpose: 'model', host: on.world.host, status: 200, outcome: 'answered' },
    { purpose: 'embedding', outcome: 'answered' },
    { purpose: 'mcp', outcome: 'blocked' },
  ]);
});
