// A run starts over HTTP, makes some reads, asks for approval, is approved over HTTP, and makes one write.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { request } from 'undici';
import { timed } from '../measure.ts';

/** Serves the reads, and announces each card and each write by its run's key. */
export async function openOutsideWorld() {
  const news = new EventEmitter().setMaxListeners(0);
  const counts = { read: 0, card: 0, write: 0 };
  const server = createServer({ keepAliveTimeout: 600_000 }, ({ url }, response) => {
    const [kind, key, approveAt] = url.slice(1).split('/');
    counts[kind]++;
    response.setHeader('content-type', 'application/json').end('{"fine":true}');
    if (key) news.emit(`${kind} ${key}`, approveAt && decodeURIComponent(approveAt));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { news, counts, url: `http://127.0.0.1:${(server.address() as any).port}` };
}

export async function gatedRun(system, world, reads: number) {
  const post = async (url: string, body: object) => {
    const answer = await request(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...system.headers },
      body: JSON.stringify(body),
    });
    await answer.body.dump();
    return answer.statusCode < 300;
  };
  const key = randomUUID();
  const [card, write] = [once(world.news, `card ${key}`), once(world.news, `write ${key}`)];
  const toCard = await timed(() => Promise.all([post(system.startAt(reads), { input: { key } }), card]));
  const [approveAt] = await card;
  const toWrite = await timed(async () => {
    // n8n posts its card a moment before it can be answered.
    for (let tries = 0; !(await post(approveAt, { decision: 'approve' })); tries++)
      if (tries > 5000) throw new Error('No approval was taken.');
    await write;
  });
  return { toCard, toWrite };
}
