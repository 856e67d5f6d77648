import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** The outside service that automations call. It records every request; `on` overrides the answer for a path. */
export async function startWorld() {
  const requests: { method: string; path: string; url: string; headers: any; text: string; json: any }[] = [];
  const handlers = new Map();
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '');
    const path = request.url.split('?')[0];
    const json = request.headers['content-type']?.includes('json') && body ? JSON.parse(body) : undefined;
    const call = { method: request.method, path, url: request.url, headers: request.headers, text: body, json };
    requests.push(call);
    const answer = handlers.has(path) ? await handlers.get(path)(call, response) : { ok: true };
    if (answer === undefined || response.writableEnded || response.destroyed) return;
    response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as any).port}`;
  return {
    host,
    url: `http://${host}`,
    requests,
    calls: (path: string) => requests.filter((call) => call.path === path),
    /** The handler gives JSON to answer with, or gives nothing and uses `response` itself. */
    on: (path: string, handler: (call: any, response: any) => unknown) => void handlers.set(path, handler),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
