import pg from 'pg';
import { parseConfig } from '../../core/config/parse.ts';
import { POSTGRES_URL } from '../support/postgres.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { LOCAL_MODEL, modelEnvironment } from './local-model.ts';

const configWith = (embeddings: object, url: string) => ({
  members: { eve: { role: 'viewer' } },
  models: {
    embedder: { provider: 'openai-compatible', model: 'e', base_url: `${url}/v1`, api_key: 'the-embedding-key' },
  },
  memory: { embeddings },
});
const s = stage((world) => configWith({ local: LOCAL_MODEL }, world.url), { env: modelEnvironment() });
const indexed = () => eventually(async () => !(await s.server.admin.kb.status()).embeddings.is_indexing);
const search = async (query: string) => {
  const { mode, items } = await s.server.admin.memory.search({ query });
  return [mode, ...items.map(({ text }) => text)];
};
const NOTES = ['The physician prescribed antibiotics', 'Quarterly revenue rose sharply', 'Ticket ZX-4471 is closed'];

it('finds by meaning with a real local model, still finds by keyword, and keeps to scope', async () => {
  for (const text of NOTES) await s.server.admin.memory.add({ text });
  await (await s.server.as('eve')).memory.add({ text: 'My doctor gave me medicine' });
  await s.server.admin.kb.collections.save('fleet');
  await s.server.admin.kb.documents.save('fleet', 'a.md', { text: 'Automobiles are serviced in spring.' });
  await indexed();
  expect(await search('doctor and medicine')).toEqual(['hybrid', NOTES[0]]);
  expect((await search('sales growth'))[1]).toBe(NOTES[1]);
  expect((await search('4471'))[1]).toBe(NOTES[2]);
  expect((await s.server.admin.kb.search({ query: 'car maintenance' })).items).toMatchObject([{ slug: 'a.md' }]);
});

describe('after a change to a provider’s model', () => {
  const provider = { dimensions: 4, isDown: false };
  beforeAll(async () => {
    s.world.on('/v1/embeddings', ({ json: { input } }, response) => {
      if (provider.isDown || input.some((text) => text.includes('poison'))) {
        response.statusCode = provider.isDown ? 503 : 400;
        return { error: { message: 'No, the-embedding-key' } };
      }
      const axis = (text: string) => [/revenue|income/, /goose|bird/, /./].findIndex((topic) => topic.test(text));
      const vector = (text: string) => Array.from({ length: provider.dimensions }, (_, i) => Number(i === axis(text)));
      return { data: input.map((text) => ({ embedding: vector(text) })) };
    });
    await s.server.kill();
    s.server.write('tollgate.yaml', configWith({ model: 'embedder' }, s.world.url));
    await s.server.boot();
  });
  const finds = (query: string, text: string) => eventually(async () => (await search(query))[1] === text);

  it('embeds everything again, and once more when the vectors’ length changes', async () => {
    await indexed();
    expect(await search('income')).toEqual(['hybrid', NOTES[1]]);
    provider.dimensions = 9;
    await finds('income', NOTES[1]);
    expect(s.world.calls('/v1/embeddings')[0].headers.authorization).toBe('Bearer the-embedding-key');
  });

  it('stores and searches by keyword through an outage, then catches up past a text that is refused', async () => {
    provider.isDown = true;
    for (const text of ['poison', 'A goose']) await s.server.admin.memory.add({ text });
    expect(await search('goose')).toEqual(['keyword', 'A goose']);
    expect(await s.server.admin.kb.status()).toMatchObject({ ok: false, embeddings: { error: 'No, [hidden]' } });
    provider.isDown = false;
    await s.server.admin.memory.add({ text: 'Any write wakes it' });
    await finds('bird', 'A goose');
  });
});

it('refuses settings that name no model, or two', () => {
  for (const embeddings of [
    {},
    { model: 'missing' },
    { model: 'embedder', local: LOCAL_MODEL },
    { local: 'a/../../b' },
  ])
    expect(() => parseConfig(JSON.stringify(configWith(embeddings, 'http://127.0.0.1:1')), {})).toThrow(
      'memory.embeddings',
    );
});

(POSTGRES_URL ? it : it.skip)(
  'without pgvector, refuses embeddings by name and still searches by keyword',
  async () => {
    await s.server.kill();
    // A role that may not install the extension finds the database as it would be on a server without it.
    const url = new URL(s.server.env.TOLLGATE_DATABASE_URL);
    const [client, role] = [new pg.Client(url.href), url.pathname.slice(1)];
    await client.connect();
    await client.query(`DROP EXTENSION vector CASCADE; CREATE ROLE ${role} LOGIN;
    GRANT ALL ON SCHEMA public TO ${role}; GRANT ALL ON ALL TABLES IN SCHEMA public TO ${role}`);
    await client.end();
    const env = { TOLLGATE_DATABASE_URL: Object.assign(url, { username: role }).href };
    await expect(s.server.boot(env)).rejects.toThrow('memory.embeddings needs pgvector');
    s.server.write('tollgate.yaml', {});
    await s.server.boot(env);
    expect(await search('revenue')).toEqual(['keyword', NOTES[1]]);
  },
);
