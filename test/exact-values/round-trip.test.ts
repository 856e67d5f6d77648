import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as fc from 'fast-check';
import { parseJson } from '../../sdk/typescript/index.ts';
import { changeLastDigit, decimalLiteral, LONG_NUMBERS } from '../support/numbers.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { handleMessage } from './mcp-server.js';

const [ID] = LONG_NUMBERS;
const LITERALS = [...LONG_NUMBERS, ...(await fc.sample(decimalLiteral(25), { seed: 20_270_108, numRuns: 40 }))];
/** Every source sends this list, and every write must carry the same text. */
const LIST = `[${LITERALS.filter((literal) => !/^-?0\.0{6}/.test(literal)).join()}]`;
const DOCUMENT = `{"list":${LIST}}`;
const SECRET = 'a-webhook-secret';
const MCP_SERVERS = ['stdio', 'json', 'events'];

const FUNCTIONS = `
import { defineTool, parseJson, z } from '${pathToFileURL(resolve('dist/sdk/typescript/index.js')).href}';
const defineRead = (input, run) => defineTool({ effect: 'read', input: z.object(input), run });
const VALUES = {
  bigint: ${ID}n, date: new Date(0), absent: undefined,
  nan: NaN, infinity: -Infinity, rounded: ${ID}, invalid_date: new Date(NaN), map: new Map([[1, 2]]), function() {},
};
export const parse = defineRead({ json: z.string() }, ({ json }) => parseJson(json));
export const echo = defineRead({ list: z.unknown() }, (args) => args);
export const double = defineRead({ number: z.number() }, ({ number }) => 2 * number);
export const pick = defineRead({ name: z.string() }, ({ name }) => ({ value: VALUES[name] }));
`;

const scene = stage(
  (world) => {
    world.on('/document', (_, response) => void response.setHeader('content-type', 'application/json').end(DOCUMENT));
    for (const format of ['json', 'events']) {
      world.on(`/mcp-${format}`, ({ method, text }, response) => {
        const message = method === 'POST' && handleMessage(text);
        if (!message) return void response.writeHead(method === 'POST' ? 202 : 405).end();
        if (format === 'json') return void response.setHeader('content-type', 'application/json').end(message);
        // The event has a long id, has two data lines, and arrives in chunks that end inside numbers.
        const event = `id: ${ID}\r\ndata: ${message.replace(',', ',\r\ndata: ')}\r\n\r\n`;
        response.setHeader('content-type', 'text/event-stream');
        for (const chunk of event.match(/.{1,50}/gs)) response.write(chunk);
        response.end();
      });
    }
    const model = { model: 'small', price: { input: 1, output: 1 }, api_key: 'a-model-key' };
    return {
      sealing: { key_file: 'sealing.key' },
      members: { coder: { role: 'agent' } },
      functions: { team: { module: 'functions.mjs' } },
      webhooks: { orders: { scheme: 'bearer', secret: SECRET, id: '${{ body.event }}', key: '${{ body.order }}' } },
      mcp: {
        stdio: { command: process.execPath, args: [resolve('test/exact-values/mcp-server.js')] },
        json: { url: `${world.url}/mcp-json` },
        events: { url: `${world.url}/mcp-events` },
      },
      models: {
        default: { ...model, provider: 'openai-compatible', base_url: `${world.url}/v1` },
        claude: { ...model, provider: 'anthropic', base_url: world.url },
      },
      tools: [
        { match: 'transfer', deny: true, when: `args.account == ${ID}` },
        { match: 'transfer', effect: 'read', when: 'args.amount <= 1' },
        { match: 'transfer', effect: 'write' },
        { match: '*.parse', effect: 'read' },
        { match: '*.store', effect: 'write' },
      ],
    };
  },
  {
    prepare(server) {
      server.write('sealing.key', randomBytes(32).toString('base64'));
      server.write('functions.mjs', FUNCTIONS);
      server.write('workspace/document.json', DOCUMENT);
    },
  },
);

const hashText = (text: string) => `sha256:${createHash('sha256').update(text).digest('hex')}`;
const createPath = () => `/${randomUUID()}`;
const getBodies = (path: string) => scene.world.calls(path).map(({ text }) => text);

/** Approves the run's write, and checks the digits on its card, in its hash, on its receipt and in its body. */
async function expectExactWrite(run_id: string, path: string) {
  const approval = await scene.server.gate(run_id);
  expect((await scene.server.request('GET', `/approvals/${approval.id}`)).text).toContain(`"json":${LIST}`);
  // RFC 8785 writes 10^21, which a double holds, with an exponent.
  const hashed = `{"json":${LIST.replace(',1000000000000000000000,', ',1e+21,')},"url":"${scene.world.url}${path}"}`;
  const args_hash = hashText(hashed);
  await scene.approve(approval);
  expect((await scene.server.ended(run_id)).status).toBe('succeeded');
  expect([getBodies(path), (await scene.receipts(run_id)).at(-1).args_hash]).toEqual([[LIST], args_hash]);
}

describe('every digit reaches the write', () => {
  const read = (tool: string, args: object) => ({ id: 'read', tool, args });

  it.each([
    ['an HTTP result', () => scene.get('read', '/document'), 'steps.read.json'],
    ['a file', () => read('file.read', { path: 'document.json' }), 'steps.read.json'],
    ['a function', () => read('team.parse', { json: DOCUMENT }), 'steps.read'],
    ['a function’s arguments', () => read('team.echo', parseJson(DOCUMENT) as object), 'steps.read'],
    ['an MCP server’s text', () => read('stdio.parse', { json: DOCUMENT }), 'bytes(steps.read.text).json()'],
    ...MCP_SERVERS.map((name) => [
      `an MCP server (${name})`,
      () => read(`${name}.parse`, { json: DOCUMENT }),
      'steps.read.json',
    ]),
  ] as [string, () => object, string][])('from %s', async (_, createStep, source) => {
    const path = createPath();
    const run_id = await scene.server.run({
      steps: [createStep(), scene.post('write', path, `\${{ ${source}.list }}`)],
    });
    await expectExactWrite(run_id, path);
  });

  it('from a YAML definition, across a restart', async () => {
    const path = createPath();
    const step = `{ id: write, tool: http.post, args: { url: "${scene.world.url}${path}", json: ${LIST} } }`;
    await scene.server.admin.automations.save('from-yaml', `name: from-yaml\nsteps:\n  - ${step}`);
    const { id } = await scene.server.admin.runs.start('from-yaml');
    await scene.server.gate(id);
    await scene.server.kill();
    await scene.server.boot();
    await expectExactWrite(id, path);
  });

  it.each(['API', 'CLI', 'webhook'])('from an input given by the %s', async (surface) => {
    const [path, name] = [createPath(), `from-${surface.toLowerCase()}`];
    await scene.server.admin.automations.save(name, {
      name,
      inputs: { list: { type: 'array', items: { type: 'number' } } },
      triggers:
        surface === 'webhook' ? [{ webhook: 'orders', if: 'has(body.list)', input: { list: '${{ body.list }}' } }] : [],
      steps: [scene.post('write', path, '${{ input.list }}')],
    });
    if (surface === 'API')
      await scene.server.request('POST', `/automations/${name}/runs`, { body: `{"input":${DOCUMENT}}` });
    if (surface === 'CLI') await scene.server.cli(['run', name, '--input', `list=${LIST}`, '--detach']);
    if (surface === 'webhook')
      await scene.server.request('POST', '/webhooks/orders', { body: DOCUMENT, token: SECRET });
    const run = await eventually(async () => (await scene.server.admin.runs.list({ automation: name })).items[0]);
    await expectExactWrite(run.id, path);
  });

  it.each([
    ['default', true],
    ['default', false],
    ['claude', true],
    ['claude', false],
  ])('from a tool call of the model %s (streaming: %s)', async (model, canStream) => {
    const [path, requests] = [createPath(), [] as string[]];
    const input = `{"url":"${scene.world.url}${path}","json":${LIST}}`;
    scene.world.on(model === 'claude' ? '/v1/messages' : '/v1/chat/completions', serveModel);
    function serveModel({ text, json }, response) {
      requests.push(text);
      const parts = (model === 'claude' ? createAnthropicReply : createOpenAiReply)(
        json.messages.length > 2 ? undefined : input,
      );
      if (!json.stream) return void response.setHeader('content-type', 'application/json').end(parts.whole);
      // After a stream that breaks off, the engine asks for the whole reply.
      const events = canStream ? parts.events : [];
      response
        .setHeader('content-type', 'text/event-stream')
        .end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
    }
    await expectExactWrite(
      await scene.server.run({ steps: [{ id: 'work', agent: { model, prompt: 'Pay.', tools: ['http.post'] } }] }),
      path,
    );
    expect(requests.at(-1)).toContain(LIST);
  });

  it('in a URL, a query, a header and a form', async () => {
    const id = '${{ steps.read.json.list[0] }}';
    const args = { url: `${scene.world.url}/orders/${id}`, query: { id }, headers: { 'x-id': id }, form: { id } };
    await scene.finish({
      steps: [scene.get('read', '/document'), { id: 'write', tool: 'http.post', args, skip_approval: true }],
    });
    expect(scene.world.calls(`/orders/${ID}`)).toMatchObject([
      { url: `/orders/${ID}?id=${ID}`, headers: { 'x-id': ID }, text: `id=${ID}` },
    ]);
  });

  it('through the CLI’s card and an edit of another argument', async () => {
    const path = createPath();
    const run_id = await scene.server.run({ steps: [scene.post('write', path, parseJson(`{"id":${ID},"amount":5}`))] });
    const { id } = await scene.server.gate(run_id);
    expect((await scene.server.cli(['pending', id])).stdout).toContain(`"id": ${ID}`);
    expect((await scene.server.cli(['approve', id, '--set', 'json.amount=88888888888888.88'])).stderr).toBe('');
    await scene.server.ended(run_id);
    expect(getBodies(path)).toEqual([`{"id":${ID},"amount":88888888888888.88}`]);
    expect((await scene.receipts(run_id)).at(-1).args_hash).toBe(
      hashText(`{"json":{"amount":88888888888888.88,"id":${ID}},"url":"${scene.world.url}${path}"}`),
    );
  });
});

function createOpenAiReply(input?: string) {
  const call = { index: 0, id: 'call_1', type: 'function', function: { name: 'http_post', arguments: input } };
  const message = input ? { role: 'assistant', tool_calls: [call] } : { role: 'assistant', content: 'Paid.' };
  const finish_reason = input ? 'tool_calls' : 'stop';
  return {
    whole: JSON.stringify({ choices: [{ message, finish_reason }] }),
    events: [{ choices: [{ delta: message, finish_reason }] }],
  };
}

function createAnthropicReply(input?: string) {
  const block = input
    ? { type: 'tool_use', id: 'toolu_1', name: 'http_post', input: {} }
    : { type: 'text', text: 'Paid.' };
  const [stop_reason, usage] = [input ? 'tool_use' : 'end_turn', { input_tokens: 1, output_tokens: 1 }];
  const delta = input ? { type: 'input_json_delta', partial_json: input } : { type: 'text_delta', text: 'Paid.' };
  return {
    whole: JSON.stringify({ type: 'message', content: [block], stop_reason, usage }).replace('{}', input),
    events: [
      { type: 'message_start', message: { usage } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ],
  };
}

// An unknown key in `params` takes a request off the gateway's fast path, to the MCP library.
describe.each(['', ',"extension":true'])('the gateway, with the params suffix %j', (suffix) => {
  async function callTool(name: string, args: string) {
    const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${args}${suffix}}}`;
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const token = await scene.server.tokenOf('coder');
    return (await scene.server.request('POST', `/mcp?run_id=gateway${suffix.length}`, { body, headers, token })).text;
  }

  it.each(MCP_SERVERS)('keeps every digit to and from a server (%s)', async (name) => {
    expect(await callTool(`${name}.parse`, JSON.stringify({ json: DOCUMENT }))).toContain(
      `"structuredContent":${DOCUMENT}`,
    );
    const number = `${ID}${suffix.length}`;
    const stored = callTool(`${name}.store`, `{"number":${number}}`);
    await scene.approve(await scene.server.gate(`gateway${suffix.length}`));
    expect(await stored).toContain(`{\\"number\\":${number}}`);
  });

  it('refuses a long number in place of the arguments, as it does a short one', async () => {
    const expected = await callTool('stdio.parse', '5');
    expect(expected).toContain('"error"');
    expect(await callTool('stdio.parse', ID)).toBe(expected);
  });
});

it.each([
  [`{"number":${ID},"text":"aaa"}`, 'succeeded'],
  [`{"number":"${ID}"}`, 'failed'],
  [`{"text":"${'a'.repeat(60)}!"}`, 'failed'],
])('checks the MCP result %s against its output schema', async (json, status) => {
  const run = await scene.finish({
    steps: [{ id: 'read', tool: 'stdio.parse', args: { json }, retry: { attempts: 1 } }],
  });
  expect([run.status, JSON.stringify(run.error).includes('output schema')]).toEqual([status, status === 'failed']);
});

describe('a function', () => {
  const callFunction = (tool: string, args: object) =>
    scene.finish({ steps: [{ id: 'call', tool, args, retry: { attempts: 1 } }], output: '${{ steps.call }}' });

  it.each([
    ['bigint', `{"value":${ID}}`],
    ['date', '{"value":"1970-01-01T00:00:00.000Z"}'],
    ['absent', '{}'],
  ])('may return a value that is %s', async (name, expected) => {
    expect(JSON.stringify((await callFunction('team.pick', { name })).output)).toBe(expected);
  });

  it.each([
    ['nan', 'NaN, which is not a JSON number'],
    ['infinity', '-Infinity, which is not a JSON number'],
    ['rounded', 'may have been rounded'],
    ['invalid_date', 'an invalid Date'],
    ['map', 'type Map'],
    ['function', 'type Function'],
  ])('fails its step by returning %s', async (name, message) => {
    const { status, error } = await callFunction('team.pick', { name });
    expect([status, JSON.stringify(error)]).toEqual(['failed', expect.stringContaining(message)]);
  });

  it('is not called with a rounded z.number()', async () => {
    const { error } = await callFunction('team.double', { number: `\${{ ${ID} }}` });
    expect(JSON.stringify(error)).toContain('more digits than a JavaScript number holds');
  });
});

describe('numbers that round to the same double stay distinct', () => {
  const OTHER_ID = changeLastDigit(ID);

  it('in a policy’s conditions and in a grant', async () => {
    const coder = await scene.server.as('coder');
    const ask = (account: string, amount: string) =>
      coder.gate.toolCall({
        tool: 'transfer',
        args: parseJson(`{"account":${account},"amount":${amount}}`) as any,
        wait: 0,
      });
    expect([(await ask(ID, '1')).decision, (await ask(OTHER_ID, '1')).decision]).toEqual(['deny', 'allow']);
    const { decision, approval_id } = await ask(OTHER_ID, '1.000000000000000001');
    expect(decision).toBe('pending');
    await scene.server.admin.grants.create({ approval_id, scope: 'member', expires_after: '1h', max_uses: 5 } as any);
    expect((await ask(OTHER_ID, '1.000000000000000001')).decision).toBe('allow');
    expect((await ask(OTHER_ID, '1.000000000000000002')).decision).toBe('pending');
  });

  it('as a wait’s key and as a delivery’s id', async () => {
    const run_id = await scene.server.run({
      steps: [{ id: 'paid', wait: { webhook: 'orders', key: `\${{ ${ID} }}` } }],
      output: '${{ steps.paid.body }}',
    });
    await scene.stepReaches(run_id, 'paid', 'waiting');
    const deliver = async (id: string) =>
      (await scene.server.request('POST', '/webhooks/orders', { body: `{"event":${id},"order":${id}}`, token: SECRET }))
        .json.duplicate;
    expect([await deliver(OTHER_ID), await deliver(ID), await deliver(ID)]).toEqual([false, false, true]);
    expect(JSON.stringify((await scene.server.ended(run_id)).output)).toBe(`{"event":${ID},"order":${ID}}`);
  });

  it('as a concurrency key', async () => {
    const name = 'one-for-each-id';
    const concurrency = { key: '${{ input.id }}', on_conflict: 'queue' };
    await scene.server.admin.automations.save(name, {
      name,
      inputs: { id: { type: 'integer' } },
      concurrency,
      steps: [scene.post('write', '/unused')],
    });
    for (const id of [ID, OTHER_ID]) {
      const run = await scene.server.admin.runs.start(name, { input: { id: parseJson(id) as any } });
      expect((await scene.server.gate(run.id)).status).toBe('pending');
    }
  });
});
