import { stage } from '../support/stage.ts';
import { eventually as waitUntil } from '../support/wait.ts';

const DAY_CAP = 1000;
const BYTES_PER_TOKEN = 4;
const fixture = stage((world) => {
  registerProvider(world);
  return {
    models: {
      embedder: {
        provider: 'openai-compatible',
        model: 'e',
        base_url: `${world.url}/v1`,
        price: { input: 1, output: 0 },
      },
    },
    memory: { embeddings: { model: 'embedder' } },
    budgets: { day: { max_tokens: DAY_CAP } },
  };
});

let billedTokens = 0;
function registerProvider(world) {
  world.on('/v1/embeddings', ({ json: { input } }, response) => {
    if (input.includes('refused by the provider')) {
      response.statusCode = 503;
      return { error: { message: 'Unavailable' } };
    }
    const prompt_tokens = Math.ceil(input.join('').length / BYTES_PER_TOKEN);
    billedTokens += prompt_tokens;
    return { data: input.map(() => ({ embedding: [1, 0] })), usage: { prompt_tokens } };
  });
}

async function getChargedTokens(): Promise<number> {
  const gate = await fixture.server.gate(await fixture.server.run({ steps: [fixture.post('write', '/write')] }));
  return gate.spend.caps.find(({ scope }) => scope === 'day').tokens;
}

const searchMemory = (query: string) => fixture.server.admin.memory.search({ query });

it('charges the day with the tokens that the provider reports, and nothing for a refused request', async () => {
  await fixture.server.admin.memory.add({ text: 'Quarterly revenue rose sharply' });
  await waitUntil(async () => !(await fixture.server.admin.kb.status()).embeddings.is_indexing);
  expect((await searchMemory('revenue')).mode).toBe('hybrid');
  expect((await searchMemory('refused by the provider')).mode).toBe('keyword');
  expect(billedTokens).toBeGreaterThan(0);
  expect(await getChargedTokens()).toBe(billedTokens);
});

it('charges a search step to its run, and searches by keyword at the run’s cap', async () => {
  const query = 'revenue '.repeat(5).trim();
  const createSearch = (id: string) => ({ id, tool: 'memory.search', args: { query } });
  const run = await fixture.finish({
    budget: { max_tokens: query.length + 5 },
    steps: [createSearch('first'), createSearch('second')],
    output: ['${{ steps.first.mode }}', '${{ steps.second.mode }}'],
  });
  expect(run.output).toEqual(['hybrid', 'keyword']);
  expect(run.spend).toEqual({ tokens: 10, cost: 0.00001 });
});

it('stops embedding at the day’s cap, and still stores text and finds it by keyword', async () => {
  for (let index = 0; index < 20; index++)
    await fixture.server.admin.memory.add({ text: `note${index} ${'filler '.repeat(55)}` });
  await waitUntil(() => fixture.server.process.stderr.includes('could pass a cap (today'));
  expect(await searchMemory(`note19 ${'x'.repeat(400)}`)).toMatchObject({
    mode: 'keyword',
    items: [{ text: expect.stringMatching(/^note19/) }],
  });
  expect(billedTokens).toBeGreaterThan(DAY_CAP / 2);
  expect(billedTokens).toBeLessThanOrEqual(DAY_CAP);
});
