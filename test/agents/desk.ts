import { randomUUID } from 'node:crypto';
import { LLMock } from '@copilotkit/aimock';
import { stage } from '../support/stage.ts';

type Turn = object | ((request: any) => object | Promise<object>);

const USAGE = { prompt_tokens: 100, completion_tokens: 10, input_tokens: 100, output_tokens: 10 };
export const PRICE = { input: 3, output: 15 };

export const say = (content: string, more = {}) => ({ content, ...more });
export const call = (...calls: [string, unknown][]) => ({
  toolCalls: calls.map(([name, args]) => ({ name, arguments: typeof args === 'string' ? args : JSON.stringify(args) })),
});

/** A server whose models are served by aimock, over both providers' wire formats. */
export function desk(config: (world: any) => any = () => ({}), options?: Parameters<typeof stage>[1]) {
  const mock = new LLMock({ port: 0, chunkSize: 2000, journalMaxEntries: 1 } as any);
  const shared = stage(async (world) => {
    await mock.start();
    const model = { model: 'small', price: PRICE, api_key: 'a-key-that-stays-secret' };
    const { models, ...rest } = config(world);
    return {
      models: {
        default: { ...model, provider: 'openai-compatible', base_url: `${mock.url}/v1` },
        claude: { ...model, provider: 'anthropic', base_url: mock.url },
        ...models,
      },
      ...rest,
    };
  }, options);
  afterAll(() => mock.stop());

  return Object.assign(shared, {
    /** A model that answers one prompt with each turn in order, and then keeps to the last. */
    script(turns: Turn[], streaming = {}) {
      const prompt = `Task ${randomUUID()}`;
      const requests: any[] = [];
      mock.addFixture({
        ...streaming,
        match: { predicate: ({ messages }) => messages.some(({ content }) => String(content).includes(prompt)) },
        async response(request) {
          const turn = turns[Math.min(requests.push(request), turns.length) - 1];
          const answer = typeof turn === 'function' ? await turn(request) : turn;
          return 'error' in answer ? answer : { usage: USAGE, ...answer };
        },
      });
      return {
        prompt,
        requests,
        step: (agent = {}, more = {}) => ({ id: 'work', agent: { prompt, tools: ['http.*'], ...agent }, ...more }),
        /** The tools' answers in the latest request. */
        told: (): string[] => requests.at(-1).messages.flatMap(({ role, content }) => (role === 'tool' ? content : [])),
      };
    },
    pay: (path: string, json: object): [string, object] => ['http_post', { url: shared.world.url + path, json }],
  });
}
