import { ROUTES } from '../../api/routes.ts';
import { Tollgate } from '../../sdk/typescript/index.ts';
import { startWorld } from '../support/world.ts';

// The other API tests use the SDK against a real server. These look at what it sends, and at a network that fails.
let world: Awaited<ReturnType<typeof startWorld>>, client: Tollgate;
beforeEach(async () => {
  world = await startWorld();
  client = new Tollgate({ url: world.url, token: 'token' });
});
afterEach(() => world.close());

it('has a method for every route', async () => {
  world.on('/events/stream', (_call, response) => void response.end('id: 1\ndata: {}\n\n'));
  const methodsOf = (group: object) =>
    Object.values(group).flatMap((one) =>
      typeof one === 'object' ? methodsOf(one) : typeof one === 'function' ? one : [],
    );
  // These follow a stream, or take no token.
  const others = [client.runs.wait, client.goals.wait, client.events.stream, client.sessions.signIn];
  for (const method of methodsOf(client)) if (!others.includes(method)) await method('x', 'x');
  await client.me();
  await client.events.stream().next();

  expect([...new Set(world.requests.map(({ method, path }) => `${method} ${path}`))].sort()).toEqual(
    ROUTES.map(({ method, path }) => `${method.toUpperCase()} ${path.replace(/\{\w+\}/g, 'x')}`).sort(),
  );
});

it('never lets an id turn a request into one for another route', async () => {
  for (const id of ['', '.', '..'])
    await expect(async () => client.runs.get(id)).rejects.toMatchObject({ name: 'TollgateError', status: 404 });
  await client.runs.get('../tokens?');
  expect(world.requests.map(({ url }) => url)).toEqual(['/runs/..%2Ftokens%3F']);
});

it.each([
  ['is not JSON', (response) => response.end('<html>')],
  ['breaks off', (response) => response.write('{"member":', () => response.destroy())],
  ['is a proxy’s error page', (response) => response.writeHead(502).end('<html>')],
])('throws its own error, naming the address, when the answer %s', async (_, answer) => {
  world.on('/me', (_call, response) => void answer(response));
  await expect(client.me()).rejects.toMatchObject({
    name: 'TollgateError',
    message: expect.stringContaining(world.url),
  });
});
