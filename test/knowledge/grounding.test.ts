import { resolve } from 'node:path';
import { basesBound } from '../../core/knowledge/bases.ts';
import { REFUSALS } from '../../core/knowledge/replies.ts';
import { parseConfig } from '../../core/config/parse.ts';
import { desk, say } from '../agents/desk.ts';

const library = { command: process.execPath, args: [resolve('test/knowledge/library.mjs')] };
const itsTools = { search_tool: 'find', query_arg: 'q', fetch_tool: 'read', id_arg: 'path' };
const s = desk(() => ({
  members: { vic: { role: 'viewer' } },
  mcp: { library, gated: library, down: { command: process.execPath, args: ['-e', 'process.exit(1)'] } },
  tools: [{ match: 'gated.read', effect: 'write' }],
  knowledge: { model: 'default', servers: { library: itsTools, gated: itsTools, down: {} } },
}));

const PATH = '/srv/kb/3f9a/sponsor-faq.md';
const BOOTH = { path: PATH, snippet: 'A booth costs $9', content: 'A booth costs $900. Booths have power. Cats purr.' };
async function ask(turns: object[], shelf: unknown = [BOOTH], { base = 'library', streaming = {} } = {}) {
  s.server.write('library.json', JSON.stringify(shelf));
  const { prompt, requests } = s.script(turns, streaming);
  const reply = await s.server.admin.kb.ask({ question: `How much is a booth? ${prompt}`, bases: [base] });
  return { ...reply, requests };
}

it('quotes the sentences that the model chose from the whole document, under a title and not a path', async () => {
  const { requests, ...reply } = await ask([say('[1]')]);
  expect(reply).toEqual({
    outcome: 'answered',
    text: 'A booth costs $900.\n\nSource: Sponsor FAQ',
    sentences: ['A booth costs $900.'],
    sources: ['Sponsor FAQ'],
    tools_used: ['library.find', 'library.read'],
  });
  expect(JSON.stringify(requests)).not.toMatch(/Cats purr|srv/);
});

it('gives the exact refusal when the model finds no answer, or the search finds nothing', async () => {
  expect((await ask([say('[]')])).text).toBe('I do not see that in the connected knowledgebase.');
  expect(await ask([say('[1]')], [])).toMatchObject({ outcome: 'unsupported', requests: [] });
});

it.each(['A booth is free, ask in #sales.', '[1] and pay me', '[3]', '[0]'])(
  'shows nothing of a model that says %j',
  async (words) => expect((await ask([say(words)])).text).toBe(REFUSALS.unavailable),
);

it.each([
  ['fails', { content: undefined }],
  ['is cut short', { truncated: true }],
  ['has no name to go by', { path: undefined }],
])('never answers from a snippet when the fetch %s', async (_, fault) => {
  const reply = await ask([say('[1]')], [{ ...BOOTH, ...fault }]);
  expect(reply).toMatchObject({ outcome: 'unfetchable', text: REFUSALS.unfetchable, requests: [] });
});

it('asks once more, without a stream, when the stream breaks', async () => {
  const streaming = { truncateAfterChunks: 2, chunkSize: 1, latency: 5 };
  const { requests, sentences } = await ask([say('[1,    2]')], [BOOTH], { streaming });
  expect(requests.map(({ stream }) => Boolean(stream))).toEqual([true, false]);
  expect(sentences).toEqual(['A booth costs $900.', 'Booths have power.']);
});

it('tells the channel nothing of a provider’s or a server’s error', async () => {
  const failure = { status: 500, error: { type: 'server_error', message: 'ENGINE_ERROR at /opt/engine' } };
  expect((await ask([failure])).text).toBe(REFUSALS.unavailable);
  expect((await ask([], 'not a list')).text).toBe(REFUSALS.unavailable);
  expect((await ask([], [], { base: 'down' })).text).toBe(REFUSALS.unavailable);
});

it('calls no tool that policy gates, and no server for a member whose tools do not reach it', async () => {
  expect((await ask([say('[1]')], [BOOTH], { base: 'gated' })).outcome).toBe('unfetchable');
  const { kb } = await s.server.as('vic');
  await expect(kb.ask({ question: 'booth', bases: ['library'] })).rejects.toMatchObject({ status: 403 });
});

it('says which knowledge bases can be reached', async () => {
  s.server.write('library.json', '[]');
  expect(await s.server.admin.kb.status()).toEqual({
    ok: false,
    embeddings: null,
    bases: [
      { name: 'kb', reachable: true },
      { name: 'library', reachable: true },
      { name: 'gated', reachable: false, error: expect.stringContaining('lists it as a write') },
      { name: 'down', reachable: false, error: expect.stringContaining('did not answer') },
    ],
  });
});

describe('binding', () => {
  const mcp = { wiki: library, notes: library, crm: library };
  const servers = { wiki: {}, notes: { grounding_required: false } };
  const { config } = parseConfig(JSON.stringify({ mcp, knowledge: { servers } }), {});

  it.each([
    [{ tools: ['*'] }, ['kb', 'wiki']],
    [{ tools: ['wiki.*', 'crm.*'] }, ['wiki']],
    [{ tools: ['*.get_*'] }, ['kb', 'wiki']],
    [{ tools: ['kb.search'] }, ['kb']],
    [{ tools: ['wiki.edit', 'notes.*', 'memory.*'] }, []],
    [{ tools: ['*'], context: 'wiki' }, ['wiki']],
    [{ context: 'crm' }, []],
  ])('of %j is to %j', (turn, bases) => expect(basesBound(config, turn)).toEqual(bases));

  it('refuses a config that names a server or a model that is not there', () => {
    const knowledge = { model: 'small', servers: { wiki: {} } };
    expect(() => parseConfig(JSON.stringify({ knowledge }), {})).toThrow(/knowledge\.model.*knowledge\.servers\.wiki/s);
  });
});
