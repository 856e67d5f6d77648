import { LLMock } from '@copilotkit/aimock';
import getPort from 'get-port';
import { say } from '../agents/desk.ts';
import { wordsOf } from '../conversations/scene.ts';
import { startWorld } from '../support/world.ts';
import { startProtectedServer } from '../tools/protected-server.ts';

const ANSWERS = {
  '/orders/1001': { total: 18 },
  '/invoices': { invoices: [5, 50].map((total) => ({ id: total, total, customer: 'Ada' })) },
  '/exports/latest': { state: 'ready' },
};

const plan = (name: string, tool: string, args: object) => ({
  summary: 'Passes the notes on.',
  automation: { name, steps: [{ id: 'send', tool, args }] },
});

/** Loopback stand-ins for all that the examples call. */
export async function startOutside() {
  const [world, crm, metricsPort] = await Promise.all([startWorld(), startProtectedServer(), getPort()]);
  for (const [path, answer] of Object.entries(ANSWERS)) world.on(path, () => answer);

  const replies: [string, object][] = [
    ['draft a reply', { reply: 'It is on its way.' }],
    ['Every Friday', plan('weekly-summary', 'file.write', { path: 'summary.md', text: 'Five lines.' })],
    ['Mondays at 9', plan('monday-summary', 'file.write', { path: 'summary.md', text: 'A summary.' })],
    ['my notes regularly', { summary: 'Summarises notes.', questions: ['Which notes, when, and where to?'] }],
    ['post the text', plan('post-notes', 'http.post', { url: `${world.url}/notes`, text: 'Notes.' })],
  ];
  const model = new LLMock({ port: 0, chunkSize: 2000 } as any);
  for (const [words, reply] of replies) {
    model.addFixture({
      match: { predicate: (request) => wordsOf(request).includes(words) },
      response: say(JSON.stringify(reply)),
    });
  }
  await model.start();

  const standIn = (origin: string) =>
    /:(8080|11434)$/.test(origin) ? model.url : origin.includes('//crm.') ? crm.origin : world.url;
  return {
    world,
    model,
    /** Points every address in an example at a stand-in, or at the page's own server. */
    localise: (text: string, url = '', signed_url = url) =>
      text
        .replaceAll(/(https?:\/\/[\w.-]+(?::\d+)?)(\/webhooks)?/g, (_, origin, hooks = '') =>
          origin.endsWith(':7411') ? (hooks ? signed_url : url) + hooks : standIn(origin) + hooks,
        )
        .replaceAll(/(?<![\w.@*])(\w+\.)+example\.com/g, world.host)
        .replaceAll(/[\w.]+:9464/g, `127.0.0.1:${metricsPort}`),
    async close() {
      world.close();
      crm.close();
      await model.stop();
    },
  };
}
export type Outside = Awaited<ReturnType<typeof startOutside>>;
