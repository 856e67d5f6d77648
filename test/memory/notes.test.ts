import * as fc from 'fast-check';
import { stage } from '../support/stage.ts';

const shared = stage(() => ({
  members: {
    ada: { role: 'operator', departments: ['sales'] },
    sam: { role: 'viewer', departments: ['sales'] },
    eve: { role: 'operator', departments: ['engineering'] },
    bot: { role: 'agent', departments: ['sales'] },
  },
}));
let ada, sam, eve, bot;
beforeAll(async () => {
  [ada, sam, eve, bot] = await Promise.all(['ada', 'sam', 'eve', 'bot'].map((name) => shared.server.as(name)));
});
const found = async (client, query: string, more = {}) =>
  (await client.memory.search({ query, ...more })).items.map(({ text }) => text).sort();
const refused = (request: Promise<unknown>, status: number) => expect(request).rejects.toMatchObject({ status });

describe('scopes', () => {
  let secret;
  beforeAll(async () => {
    secret = await ada.memory.add({ text: 'walrus private' });
    await ada.memory.add({ text: 'walrus sales', scope: 'department:sales' });
    await eve.memory.add({ text: 'walrus tenant', scope: 'tenant' });
  });

  it('shows each member the tenant’s notes, their departments’ and their own, and an admin no more', async () => {
    expect(await found(ada, 'walrus')).toEqual(['walrus private', 'walrus sales', 'walrus tenant']);
    expect(await found(sam, 'walrus')).toEqual(['walrus sales', 'walrus tenant']);
    for (const other of [eve, shared.server.admin]) {
      expect(await found(other, 'walrus')).toEqual(['walrus tenant']);
      expect((await other.memory.list()).items.map(({ scope }) => scope)).toEqual(['tenant']);
      await refused(other.memory.get(secret.id), 404);
      await refused(other.memory.forget(secret.id), 404);
    }
  });

  it('gives a member without `read` only their private scope, and no documents', async () => {
    await bot.memory.add({ text: 'walrus bot' });
    expect(await found(bot, 'walrus')).toEqual(['walrus bot']);
    expect((await bot.memory.list()).items).toMatchObject([{ scope: 'member:bot' }]);
    await refused(bot.memory.get((await sam.memory.list({ scope: 'tenant' })).items[0].id), 404);
    await refused(bot.memory.add({ text: 'x', scope: 'department:sales' }), 403);
    await refused(bot.kb.collections.list(), 403);
    await refused(bot.kb.documents.list('any'), 403);
    await refused(bot.kb.documents.get('any', 'a.md'), 403);
    await refused(bot.kb.search({ query: 'walrus' }), 403);
  });

  it('lets a filter narrow and never widen', async () => {
    expect(await found(ada, 'walrus', { scopes: ['private'] })).toEqual(['walrus private']);
    const answer = await eve.memory.search({ query: 'walrus', scopes: ['member:ada', 'department:sales'] });
    expect(answer).toEqual({ items: [], scopes_queried: [], mode: 'keyword' });
    expect((await eve.memory.list({ scope: 'member:ada' })).items).toEqual([]);
  });

  it('refuses a write outside the writer’s scopes', async () => {
    await refused(eve.memory.add({ text: 'x', scope: 'member:ada' }), 403);
    await refused(eve.memory.add({ text: 'x', scope: 'department:sales' }), 403);
    await refused(sam.memory.add({ text: 'x', scope: 'tenant' }), 403);
    await refused(ada.memory.add({ text: 'x', scope: 'kb:handbook' }), 422);
    const { id } = await ada.memory.add({ text: 'not for sam to delete', scope: 'department:sales' });
    await refused(sam.memory.forget(id), 403);
  });

  it('keeps a note’s text out of the event log', async () => {
    const { items } = await shared.server.admin.events.list({ type: 'memory.stored' });
    expect(items).toContainEqual(expect.objectContaining({ data: { note_id: secret.id, scope: 'member:ada' } }));
    expect(JSON.stringify(items)).not.toContain('walrus');
  });
});

describe('search', () => {
  it('takes any text as plain words', async () => {
    await ada.memory.add({ text: 'Café invoices for 東京都 are late' });
    for (const query of ['"cafe', 'invoice* AND -late', "words: (late' & !", '東京', 'NEAR(CAFÉ)\0'])
      expect(await found(ada, query)).toEqual(['Café invoices for 東京都 are late']);
    expect(await found(ada, '% _ * the')).toEqual([]);
    const anyText = fc.string({ unit: 'binary', minLength: 1 });
    await fc.assert(
      fc.property(anyText, async (query) => void (await ada.memory.search({ query }))),
      { seed: 6, numRuns: 30 },
    );
  });

  it('refuses text that is empty, too long or not storable', async () => {
    for (const text of [' ', 'x'.repeat(8001), 'a\0b']) await refused(ada.memory.add({ text }), 422);
  });

  it('pages, filters by origin, and forgets', async () => {
    const add = (text: string) => eve.memory.add({ text, origin: 'thread 1' }, { idempotency_key: text });
    const [one] = [await add('heron one'), await add('heron two'), await add('heron one'), await add('the')];
    const first = await eve.memory.list({ origin: 'thread 1', limit: 2 });
    const second = await eve.memory.list({ origin: 'thread 1', cursor: first.next_cursor });
    expect([...first.items, ...second.items].map(({ text }) => text).sort()).toEqual(['heron one', 'heron two', 'the']);
    await eve.memory.forget(one.id);
    expect(await found(eve, 'heron')).toEqual(['heron two']);
  });
});

describe('consolidation', () => {
  const notes = (scope: string, ...texts: string[]) =>
    Promise.all(texts.map(async (text) => (await ada.memory.add({ text, scope })).id));

  it('replaces its sources, and keeps their scope and their ids through a second round', async () => {
    const source_ids = await notes('department:sales', 'otter one', 'otter two');
    const summary = await ada.memory.consolidate({ source_ids, text: 'otter summary' });
    expect(summary).toMatchObject({ scope: 'department:sales', source_ids });
    expect(await found(sam, 'otter')).toEqual(['otter summary']);
    const again = await ada.memory.consolidate({ source_ids: [summary.id], text: 'otter' });
    expect(again.source_ids).toEqual([summary.id, ...source_ids]);
  });

  it('changes nothing if the scopes differ, or a source is missing or not the caller’s to remove', async () => {
    const [mine] = await notes('private', 'lynx private');
    const [ours] = await notes('department:sales', 'lynx sales');
    await refused(ada.memory.consolidate({ source_ids: [mine, ours], text: 'lynx' }), 422);
    await refused(ada.memory.consolidate({ source_ids: [mine, 'mem_none'], text: 'lynx' }), 404);
    await refused(eve.memory.consolidate({ source_ids: [mine], text: 'lynx' }), 404);
    await refused(sam.memory.consolidate({ source_ids: [ours], text: 'lynx' }), 403);
    expect(await found(ada, 'lynx')).toEqual(['lynx private', 'lynx sales']);
  });

  it('has one winner when it is raced', async () => {
    const source_ids = await notes('private', 'ibis one', 'ibis two');
    await Promise.allSettled([1, 2, 3].map(() => ada.memory.consolidate({ source_ids, text: 'ibis summary' })));
    expect(await found(ada, 'ibis')).toEqual(['ibis summary']);
  });
});

describe('tools', () => {
  const run = (client, ...steps: object[]) => shared.server.run({ steps }, {}, client);

  it('act as whoever started the run, and release a private note by a built-in rule', async () => {
    await ada.memory.add({ text: 'puffin of ada' });
    const id = await run(
      eve,
      { id: 'keep', tool: 'memory.store', args: { text: 'puffin of eve' } },
      { id: 'find', tool: 'memory.search', args: { query: 'puffin' }, check: '${{ size(result.items) == 1 }}' },
    );
    expect(await shared.server.ended(id)).toMatchObject({ status: 'succeeded' });
    expect(await found(eve, 'puffin')).toEqual(['puffin of eve']);
    expect(JSON.stringify(await shared.receipts(id))).toContain('built-in: memory.store');
  });

  it('leave what they found out of the run that other members see', async () => {
    await eve.memory.add({ text: 'narwhal of eve' });
    const id = await run(eve, { id: 'find', tool: 'memory.search', args: { query: 'narwhal' } });
    await shared.server.ended(id);
    expect(JSON.stringify(await eve.runs.get(id))).toContain('narwhal of eve');
    expect(JSON.stringify(await sam.runs.get(id).catch(String))).not.toContain('narwhal');
  });

  it('ask a person about a shared note, and refuse another department’s even when approved', async () => {
    const id = await run(eve, { id: 'keep', tool: 'memory.store', args: { text: 'tapir', scope: 'department:sales' } });
    await shared.approve(await shared.server.gate(id));
    expect(await shared.server.ended(id)).toMatchObject({ status: 'failed' });
    expect(await found(ada, 'tapir')).toEqual([]);
  });
});
