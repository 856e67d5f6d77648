import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { MAIN } from '../support/server.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { call, cards, erased, mcpClient, MEMBERS, outcome } from './agents.ts';

const on = stage(
  () => ({
    members: MEMBERS,
    gate: { hold: '200ms', hosts: ['Gate.Example.com'] },
    mcp: {
      docs: { command: 'mcp-server-filesystem', args: ['./docs'], preset: 'filesystem' },
      demo: { command: 'mcp-server-everything', env: { API_KEY: 'upstream-credential' } },
    },
    tools: [
      { match: 'docs.write_file', when: 'args.path.endsWith(".env")', deny: true },
      { match: 'docs.write_file', effect: 'write' },
      { match: 'docs.move_file', effect: 'write' },
      { match: 'docs.search_files', deny: true },
      { match: 'demo.get-env', effect: 'read' },
      { match: 'demo.get-tiny-image', effect: 'read' },
      { match: 'http.get' },
      { match: 'http.post', effect: 'write' },
      { match: 'http.put', effect: 'write', idempotent: true },
      { match: 'http.patch', effect: 'write', risk: 'low' },
    ],
    approval_policy: { auto_approve: [{ risk: 'low', tool: 'http.patch' }] },
  }),
  { prepare: (server) => server.write('docs/note.txt', 'hello') },
);
let run_id: string, agent: Client;
beforeEach(async () => {
  run_id = randomUUID();
  agent = await mcpClient(on.server, 'coder', { query: `?run_id=${run_id}` });
});
afterEach(() => agent.close());

const MCP_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
const doc = (name: string) => join(on.server.folder, 'docs', name);
const http = (method: string, path: string) =>
  call(agent, `http.${method}`, { url: on.world.url + path, json: { n: 1 } });
const statusOf = (result: any) => result.structuredContent.status;

it('shows only what is listed, and nothing to a member who may not call', async () => {
  const names = (await agent.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(
    expect.arrayContaining(['docs.read_text_file', 'docs.write_file', 'http.post', 'wait_for_approval']),
  );
  for (const hidden of [
    'docs.edit_file',
    'docs.search_files',
    'demo.echo',
    'file.read',
    'http.delete',
    'docs.nothing',
  ]) {
    expect(names).not.toContain(hidden);
    expect(statusOf(await call(agent, hidden))).toBe('denied');
  }
  expect((await on.receipts(run_id)).map(({ status }) => status)).toEqual(Array(6).fill('denied'));

  const viewer = await mcpClient(on.server, 'vic');
  expect((await viewer.listTools()).tools.filter(({ name }) => name.includes('.'))).toEqual([]);
  expect(statusOf(await call(viewer, 'docs.list_allowed_directories'))).toBe('forbidden');
  await viewer.close();
});

it.each([undefined, 'auto'])('passes a read on whole, with a receipt (negotiation: %s)', async (mode) => {
  const client = await mcpClient(on.server, 'coder', { query: `?run_id=${run_id}&agent=bot`, mode });
  await client.listTools();
  expect(await call(client, 'docs.read_text_file', { path: doc('note.txt') })).toMatchObject({
    content: [{ type: 'text', text: 'hello' }],
    structuredContent: { content: 'hello' },
  });
  expect(await on.receipts(run_id)).toMatchObject([{ source: 'gateway', agent: 'bot', status: 'approved' }]);
  const { content } = await call(client, 'demo.get-tiny-image');
  expect(content.map(({ type }) => type)).toEqual(['text', 'image', 'text']);
  expect(await call(client, 'docs.read_text_file', { path: doc('absent') })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('ENOENT') }],
  });
  await client.close();
});

it('hides a credential that its server echoes', async () => {
  const { text } = (await call(agent, 'demo.get-env')).content[0];
  expect(JSON.parse(text).API_KEY).toBe('[hidden]');
});

it('C23: answers a slow approval with an id, joins retries to one card, and makes one call', async () => {
  on.server.write('docs/from.txt', 'once');
  // A second move would fail, and say so.
  const move = () => call(agent, 'docs.move_file', { source: doc('from.txt'), destination: doc('to.txt') });
  await agent.listTools();
  const pending = await move();
  const { approval_id } = pending.structuredContent;
  expect(pending).toMatchObject({ isError: true, content: [{ text: expect.stringContaining(approval_id) }] });
  expect(await Promise.all([move(), move(), call(agent, 'wait_for_approval', { approval_id })])).toEqual(
    Array(3).fill(pending),
  );
  expect(await cards(on.server, run_id)).toMatchObject([{ id: approval_id, source: 'gateway' }]);
  expect(existsSync(doc('to.txt'))).toBe(false);

  await on.approve({ id: approval_id });
  await erased(on.server, approval_id);
  expect(on.server.read('docs/to.txt')).toBe('once');
  const results = [await move(), await outcome(agent, pending)];
  expect(results).toMatchObject(Array(2).fill({ content: [{ text: expect.stringContaining('Successfully moved') }] }));
  expect(await cards(on.server, run_id)).toEqual([]);
  expect((await move()).structuredContent.approval_id).not.toBe(approval_id);
});

it('keeps a call from every other member', async () => {
  const pending = await http('post', '/private');
  const stranger = await mcpClient(on.server, 'other');
  expect(statusOf(await outcome(stranger, pending))).toBe('not_found');
  await stranger.close();
});

it('tells the agent of a rejection, and makes no call', async () => {
  const pending = await http('post', '/rejected');
  await on.reject(await on.server.gate(run_id), 'too much');
  expect((await outcome(agent, pending)).content[0].text).toBe('It was rejected by admin: too much');
  expect(statusOf(await http('post', '/rejected'))).toBe('rejected');
  expect(on.sent('/rejected')).toEqual([]);
});

it('makes the edited call, and says that it was edited', async () => {
  const pending = await call(agent, 'docs.write_file', { path: doc('edit.txt'), content: 'theirs' });
  const card = await on.server.gate(run_id);
  await expect(on.approve(card, { args: { path: doc('.env'), content: '' } })).rejects.toMatchObject({ status: 422 });
  const edit = await on.approve(card, { args: { path: doc('edit.txt'), content: 'ours' } });
  expect((await outcome(agent, pending)).content.at(-1).text).toBe('admin edited the arguments of this call.');
  expect(on.server.read('docs/edit.txt')).toBe('ours');
  await Promise.all([erased(on.server, card.id), erased(on.server, edit.id)]);
});

it('asks nobody about a call that could not run', async () => {
  expect(statusOf(await call(agent, 'docs.write_file', { path: doc('empty.txt') }))).toBe('invalid');
  expect(statusOf(await call(agent, 'docs.write_file', { path: doc('.env'), content: '' }))).toBe('denied');
  expect((await call(agent, 'http.post', { url: on.server.url })).content[0].text).toContain('http.allow');
  expect(await cards(on.server, run_id)).toEqual([]);
});

it('gates a read of a URL that the agent chose', async () => {
  const pending = await call(agent, 'http.get', { url: `${on.world.url}/look` });
  await on.approve(await on.server.gate(run_id));
  expect((await outcome(agent, pending)).structuredContent).toMatchObject({ status: 200, json: { ok: true } });
});

it('makes each write that a rule releases, and stores no arguments', async () => {
  for (let n = 0; n < 2; n++) expect(statusOf(await outcome(agent, await http('patch', '/released')))).toBe(200);
  expect(on.sent('/released')).toHaveLength(2);
  const receipts = await on.receipts(run_id);
  expect(receipts).toMatchObject(Array(2).fill({ decision: 'policy_approve', rule: 'auto_approve[0]' }));
  expect((await on.server.admin.approvals.get(receipts[0].approval_id)).args).toBeNull();
});

it('asks a person about a write in doubt, and sends it again only on their word', async () => {
  on.answer('/doubt', 502);
  const pending = await http('post', '/doubt');
  const card = await on.server.gate(run_id);
  const result = outcome(agent, pending);
  await on.approve(card);
  const question = await on.server.gate(run_id);
  expect(question).toMatchObject({ source: 'uncertain_write', args: card.args, args_hash: card.args_hash });
  expect(statusOf(await http('post', '/doubt'))).toBe('pending');
  expect(on.sent('/doubt')).toHaveLength(1);
  await on.approve(question, { choice: 'run_again' });
  expect(statusOf(await result)).toBe(200);
  const { idempotency_key } = question.attempts[0];
  expect(on.world.calls('/doubt').map(({ headers }) => headers['idempotency-key'])).toEqual([
    idempotency_key,
    idempotency_key,
  ]);
  await Promise.all([erased(on.server, card.id), erased(on.server, question.id)]);
});

it('does not let a rule repeat a write in doubt', async () => {
  on.answer('/rule-doubt', 502);
  const pending = await http('patch', '/rule-doubt');
  const question = await on.server.gate(run_id);
  expect(question).toMatchObject({ args: null, choices: ['mark_done', 'fail'] });
  expect(statusOf(await http('patch', '/rule-doubt'))).toBe('pending');
  await on.approve(question, { choice: 'mark_done', value: { by: 'hand' } });
  expect((await outcome(agent, pending)).structuredContent).toEqual({ by: 'hand' });
  expect(on.sent('/rule-doubt')).toHaveLength(1);
});

it('sends an idempotent write again by itself', async () => {
  on.answer('/again', 502);
  const pending = await http('put', '/again');
  await on.approve(await on.server.gate(run_id));
  expect(statusOf(await outcome(agent, pending))).toBe(200);
  expect(on.sent('/again')).toHaveLength(2);
});

it.each([
  [{}, 200],
  [{ host: 'gate.example.com:443' }, 200],
  [{ host: 'rebound.example.com' }, 403],
  [{ origin: 'https://example.com' }, 403],
  [{ origin: 'null' }, 403],
  [{ authorization: 'Bearer wrong' }, 401],
  [{ authorization: '' }, 401],
  [{ 'content-type': 'text/plain' }, 415],
])('answers a request with %j with %i', async (more, status) => {
  const headers = {
    authorization: `Bearer ${on.server.token}`,
    ...MCP_HEADERS,
    ...more,
  };
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'docs.list_allowed_directories' } };
  const [response] = await once(
    request(`${on.server.url}/mcp`, { method: 'POST', headers }).end(JSON.stringify(body)),
    'response',
  );
  expect(response.resume().statusCode).toBe(status);
});

it.each(['2025-06-18', '2026-07-28'])('answers a plain call of %s exactly as the MCP library does', async (version) => {
  const name = 'docs.read_text_file';
  const envelope = {
    'io.modelcontextprotocol/protocolVersion': version,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const params = { name, arguments: { path: doc('note.txt') }, ...(version > '2026' && { _meta: envelope }) };
  const send = async (more: object, extra = {}) => {
    const { status, text } = await on.server.request('POST', '/mcp', {
      headers: {
        ...MCP_HEADERS,
        'mcp-protocol-version': version,
        'mcp-method': 'tools/call',
        'mcp-name': name,
        ...more,
      },
      body: { jsonrpc: '2.0', id: 7, method: 'tools/call', params: { ...params, ...extra } },
    });
    return { status, message: JSON.parse(/^(?:data: )?(\{.*)/m.exec(text)[1]) };
  };
  const direct = await send({});
  expect(direct.message.result.content).toEqual([{ type: 'text', text: 'hello' }]);
  // Anything unfamiliar sends a request the library's way.
  expect(await send({}, { unfamiliar: true })).toEqual(direct);
  expect((await send({ 'mcp-protocol-version': '1999-01-01' })).status).toBe(400);
  expect((await send({ 'mcp-name': 'docs.other' })).status).toBe(version > '2026' ? 400 : 200);
});

it('keeps the result for the retry of a client that gave up', async () => {
  const post = (body: object) =>
    on.server.request('POST', '/mcp', { headers: MCP_HEADERS, body: { jsonrpc: '2.0', ...body } });
  const callAs = (id: number, name: string, args: object) =>
    post({ id, method: 'tools/call', params: { name, arguments: args } });
  const write = () => callAs(1, 'http.post', { url: `${on.world.url}/given-up` });
  const { approval_id } = (await write()).json.result.structuredContent;
  let abandoned: any;
  void callAs(2, 'wait_for_approval', { approval_id, wait: 600 }).then((answer) => (abandoned = answer));
  await eventually(() => post({ method: 'notifications/cancelled', params: { requestId: 2 } }).then(() => abandoned));
  expect(statusOf(abandoned.json.result)).toBe('pending');
  await on.approve({ id: approval_id });
  await erased(on.server, approval_id);
  expect(statusOf((await write()).json.result)).toBe(200);
  expect(on.sent('/given-up')).toHaveLength(1);
});

describe('tollgate mcp', () => {
  it('serves the gateway over stdio', async () => {
    const env = { TOLLGATE_URL: on.server.url, TOLLGATE_API_TOKEN: await on.server.tokenOf('coder') };
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [MAIN, 'mcp', '--run', run_id], env }),
    );
    expect((await client.listTools()).tools).toEqual((await agent.listTools()).tools);
    const pending = await call(client, 'docs.write_file', { path: doc('stdio.txt'), content: 'piped' });
    await on.approve(await on.server.gate(run_id));
    expect((await outcome(client, pending)).isError).toBeFalsy();
    expect(on.server.read('docs/stdio.txt')).toBe('piped');
    await client.close();
  });

  it('takes only an agent’s token', async () => {
    expect(await on.server.cli(['mcp', '--url', on.server.url])).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('only an agent’s token'),
    });
  });
});
