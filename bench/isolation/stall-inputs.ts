import { connect } from 'node:net';
import { once } from 'node:events';
import { gzipSync } from 'node:zlib';
import { createTextPdf } from '../../test/support/pdf.ts';
import type { Server } from '../../test/support/server.ts';
import type { startWorld } from '../../test/support/world.ts';

type World = Awaited<ReturnType<typeof startWorld>>;

const createList = <T>(length: number, create: (index: number) => T) =>
  Array.from({ length }, (_, index) => create(index));
const createRecord = (length: number, value: unknown) =>
  Object.fromEntries(createList(length, (index) => [`k${index}`, value]));
const createSchema = (propertyCount: number) => ({
  type: 'object',
  properties: createRecord(propertyCount, { type: 'string', minLength: 1 }),
});
const LIST_STEP = { id: 'a', tool: 'file.list' };

function createChain(nodeCount: number, getEdgeFields = (_index: number) => ({})) {
  const nodes = { ...createRecord(nodeCount, { automation: 'node' }), [`k${nodeCount}`]: { terminal: 'complete' } };
  const edges = createList(nodeCount, (index) => ({
    from: `k${index}`,
    to: `k${index + 1}`,
    transition: 'success',
    ...getEdgeFields(index),
  }));
  return { name: 'chain', root: 'k0', nodes, edges };
}

/** Each input, as a function that sends it and returns how it ended. All are at or near a size limit. */
export function createStallInputs(server: Server, world: World): Record<string, () => Promise<unknown>> {
  const send = async (method: string, path: string, body?: unknown, options = {}) => {
    const { status, json } = await server.request(method, path, { body, ...options });
    return status < 300 ? status : `${status} ${json?.detail}`;
  };
  const plan = (body: unknown) => send('POST', '/plans', body);
  const run = async (automation: object, input = {}) => {
    const { status, error } = await server.ended(await server.run(automation, input));
    return error?.message ?? status;
  };
  const read = (text: string, more = {}) => {
    world.on('/read', (_, response) => void response.setHeader('content-type', 'application/json').end(text));
    return run({ steps: [{ id: 'a', tool: 'http.get', args: { url: `${world.url}/read` } }], ...more });
  };
  const upload = (slug: string, body: object) => send('PUT', `/kb/collections/docs/documents/${slug}`, body);
  const publish = async (definition: object) => {
    const saved = await send('PUT', '/orchestrations/chain', definition);
    if (saved !== 200) return saved;
    await send('POST', '/orchestrations/chain/validate');
    const published = await send('POST', '/orchestrations/chain/publish');
    await send('GET', '/orchestrations/chain/compare');
    return published;
  };
  const flood = async (count: number, path: string, body: unknown, headers = {}) => {
    const responses = createList(count, () =>
      server.request('POST', path, { body, headers, token: null }).catch(() => ({ status: 'reset' })),
    );
    return [...new Set((await Promise.all(responses)).map(({ status }) => status))].join(', ');
  };
  const rows = (count: number) =>
    JSON.stringify(createList(count, (id) => ({ id, name: `Customer ${id}`, total: id / 4, tags: ['a', 'b'] })));
  const signed = {
    'webhook-id': 'a',
    'webhook-timestamp': String(Math.round(Date.now() / 1000)),
    'webhook-signature': 'v1,AAAA',
  };

  return {
    'YAML: 15,000 anchors and aliases': () =>
      plan(createList(15_000, (index) => `a${index}: &a${index} [x]\nb${index}: *a${index}\n`).join('')),
    'YAML: 15,000 nested aliases': () =>
      plan(
        `a0: &a0 [x]\n${createList(15_000, (index) => `a${index + 1}: &a${index + 1} [*a0]\nb${index}: *a${index + 1}\n`).join('')}`,
      ),
    'YAML: 1 MB of scalars': () => plan(`name: a\nsteps: [${'1,'.repeat(500_000)}]`),
    'YAML: 1 MB of unknown keys': () => plan(createList(90_000, (index) => `k${index}: 1\n`).join('')),
    'YAML: aliases that expand to 6 MB': () =>
      plan(
        `name: a\nsteps: [{ id: a, tool: file.list }]\noutput:\n  a: &a [${'[1],'.repeat(1500)}]\n  b: [${'*a,'.repeat(1000)}]`,
      ),
    'automation: 1,000 steps, saved and run': () =>
      run({ steps: createList(1000, (index) => ({ ...LIST_STEP, id: `s${index}`, if: 'size(steps) < 0' })) }),
    'automation: 10,000 expressions, saved and run': () =>
      run({ steps: [LIST_STEP], output: createList(10_000, (index) => `\${{ ${index} + size(steps.a) }}`) }),
    'automation: 1,000 steps with unknown names': () =>
      plan({
        name: 'a',
        steps: createList(1000, (index) => ({
          ...LIST_STEP,
          id: `step_${index}`,
          needs: createList(60, (need) => `stop_${need}`),
        })),
      }),
    'JSON Schema: 20,000 properties': () => run({ steps: [LIST_STEP], inputs: { a: createSchema(20_000) } }, { a: {} }),
    'JSON Schema: 990 properties': () => run({ steps: [LIST_STEP], inputs: { a: createSchema(990) } }, { a: {} }),
    'JSON Schema: 240,000 errors': () =>
      run(
        { steps: [LIST_STEP], inputs: { a: { type: 'array', items: { type: 'string' } } } },
        { a: createList(240_000, () => 1) },
      ),
    'orchestration: 4,999 nodes, published and compared': () => publish(createChain(4999)),
    'orchestration: 3,000 contract schemas': () =>
      publish(
        createChain(3000, (index) => ({ artifact: { type: 'a', schema: { type: 'string', minLength: index } } })),
      ),
    'expression: 100 slow ones in one output': () =>
      read(JSON.stringify(createList(700, (index) => index)), {
        output: createList(100, (index) => `\${{ steps.a.json.all(x, steps.a.json.all(y, x + y + ${index} >= 0)) }}`),
      }),
    'pattern: backtracking in an expression': () =>
      run({ steps: [LIST_STEP], output: `\${{ '${'a'.repeat(32)}!'.matches // comment\n('^(a+)+$') }}` }),
    'pattern: backtracking in a JSON Schema': () =>
      run({ steps: [LIST_STEP], inputs: { a: { type: 'string', pattern: '^(a+)+$' } } }, { a: `${'a'.repeat(40)}!` }),
    'result: 7.5 MB of JSON records': () => read(rows(110_000), { output: '${{ size(steps.a.json) }}' }),
    'result: 7.5 MB of long numbers': () =>
      read(`[${createList(375_000, (index) => 8123456789012345671n + BigInt(index)).join()}]`, {
        output: '${{ size(steps.a.json) }}',
      }),
    'result: a loop of 30 MB of JSON records': () => {
      const text = rows(14_500);
      world.on('/page', (_, response) => void response.setHeader('content-type', 'application/json').end(text));
      const loop = { id: 'a', for_each: createList(30, Number), tool: 'http.get', args: { url: `${world.url}/page` } };
      return run({ steps: [loop, { ...LIST_STEP, id: 'b', if: 'size(steps.a) > 0' }] });
    },
    'result: 7.5 MB of empty objects': () => read(`[${'{},'.repeat(2_500_000)}{}]`),
    'request: 240,000 values at the tool gate': () =>
      send('POST', '/gate/tool-call', { tool: 'a', args: { a: createList(120_000, () => ({})) } }),
    'request: 2 MB of unknown keys': () => send('POST', '/memory/search', createRecord(150_000, 1)),
    'request: 16 MB of JSON to the upload route': () =>
      send('PUT', '/kb/collections/docs/documents/a.md', `[${'{},'.repeat(5_000_000)}{}]`),
    'upload: 1 MB of Markdown sentences': () =>
      upload('a.md', {
        text: createList(18_000, (index) => `Leave of type ${index} is granted by manager m${index}.\n\n`).join(''),
      }),
    'question over that document': () => send('POST', '/kb/ask', { question: 'Who grants leave of type 7?' }),
    'upload: 60,000 headings': () =>
      upload('a.md', { text: createList(60_000, (index) => `# ${index}\nb ${index}\n`).join('') }),
    'upload: 2 MB of HTML': () => upload('a.html', { text: '<div><p>Some <b>text</b>.</p></div>'.repeat(60_000) }),
    'upload: a PDF of 400 pages': async () =>
      upload('a.pdf', { base64: (await createTextPdf(400)).toString('base64') }),
    'import: 20,000 records in 15 MB': () =>
      send('POST', '/imports', {
        name: 'a.jsonl',
        text: createList(20_000, (event_id) =>
          JSON.stringify({ event_id, event_type: 'a', data: createRecord(80, 1) }),
        ).join('\n'),
      }),
    'receipts: verification of the chain': () => send('GET', '/receipts/verification'),
    'no credential: 100 webhook deliveries of 2 MB': () =>
      flood(100, '/webhooks/orders', Buffer.alloc(2_000_000, 'a'), signed),
    'no credential: 200 deliveries that inflate to 2 MB': () =>
      flood(200, '/webhooks/orders', gzipSync(Buffer.alloc(2_000_000, 'a')), { ...signed, 'content-encoding': 'gzip' }),
    'no credential: 50 connections, 1,000 pipelined requests each': async () => {
      const requests = createList(
        1000,
        (index) => `GET /runs HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${index}\r\n\r\n`,
      ).join('');
      const sockets = createList(50, () =>
        connect(Number(new URL(server.url).port), '127.0.0.1')
          .resume()
          .end(requests),
      );
      await Promise.allSettled(sockets.map((socket) => once(socket, 'close')));
      return 'closed';
    },
  };
}
