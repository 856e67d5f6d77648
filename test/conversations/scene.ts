import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { LLMock } from '@copilotkit/aimock';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import type { Platform, Shown, Writing } from '../chat/stand-ins/platform.ts';

export const DOCS = { command: process.execPath, args: [resolve('test/conversations/docs-server.js')] };

export const toolsOffered = (request: any): string[] => (request.tools ?? []).map((tool) => tool.function.name).sort();

/** Everything that the model was told in a request. */
export const wordsOf = (request: any): string => request.messages.map(({ content }) => content).join('\n');

/** Writes a message, and gives the bot's next one that matches. */
export async function talk(chat: Platform, user: number, text: string, shows: string | RegExp, options: Writing = {}) {
  const before = chat.messages.length;
  const written = chat.messageOf(user, text, options);
  await written.deliver();
  return { ...written, reply: await heard(chat, shows, before) };
}

export const heard = (chat: Platform, shows: string | RegExp, from = 0): Promise<Shown> =>
  eventually(() =>
    chat.messages.slice(from).find(({ text }) => (typeof shows === 'string' ? text.includes(shows) : shows.test(text))),
  );

/** A server with a scripted model. Earlier turns are shown to the model too, so the script named last answers. */
export function parlour(config: (world: any) => object, options?: Parameters<typeof stage>[1]) {
  const mock = new LLMock({ port: 0, chunkSize: 2000, journalMaxEntries: 1 } as any);
  const scripts = new Map<string, { turns: any[]; requests: any[] }>();
  const scriptOf = (request: any) =>
    scripts.get(
      wordsOf(request)
        .match(/task-[\da-f]{8}/g)
        ?.at(-1),
    );
  mock.addFixture({
    match: { predicate: (request) => scriptOf(request) !== undefined },
    async response(request) {
      const { turns, requests } = scriptOf(request);
      const turn = turns[Math.min(requests.push(request), turns.length) - 1];
      return typeof turn === 'function' ? turn(request) : turn;
    },
  });
  const shared = stage(async (world) => {
    const model = { provider: 'openai-compatible', model: 'small', api_key: 'a-key-that-stays-secret' };
    return { models: { default: { ...model, base_url: `${await mock.start()}/v1` } }, ...config(world) };
  }, options);
  afterAll(() => mock.stop());

  return Object.assign(shared, {
    script(...turns: any[]) {
      const [prompt, requests] = [`task-${randomUUID().slice(0, 8)}`, [] as any[]];
      scripts.set(prompt, { turns, requests });
      return { prompt, requests };
    },
    pay: (path: string, json: object): [string, object] => ['http_post', { url: shared.world.url + path, json }],
  });
}
