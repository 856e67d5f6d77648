import { stage } from '../support/stage.ts';
import { startWorld } from '../support/world.ts';

const SECRET = 'sk-test-0123456789abcdef';
let other: Awaited<ReturnType<typeof startWorld>>, unlisted: typeof other;
const on = stage(
  async (world) => {
    [other, unlisted] = [await startWorld(), await startWorld()];
    return { http: { allow: [world.host, other.host], headers: { [world.host]: { authorization: 'Bearer ${KEY}' } } } };
  },
  { env: { KEY: SECRET } },
);
afterAll(() => [other, unlisted].forEach((world) => world.close()));

async function call(method: string, path: string, args = {}) {
  const step = { id: 'a', tool: `http.${method}`, args: { url: on.world.url + path, ...args }, skip_approval: true };
  return (await on.finish({ steps: [{ ...step, retry: { attempts: 1 } }] })).steps[0];
}
const reply = (path: string, status: number, headers = {}, body: string | Buffer = '') =>
  on.world.on(path, (_, response) => void response.writeHead(status, headers).end(body));

it('sends the query, the headers and the configured credentials, which a step cannot replace or see', async () => {
  const args = { query: { b: [1, 'x y'], c: null }, headers: { 'X-Count': 2, Authorization: 'mine' } };
  const step = await call('get', '/sent?a=1', args);
  expect(on.world.calls('/sent')).toMatchObject([
    { url: '/sent?a=1&b=1&b=x+y', headers: { 'x-count': '2', authorization: `Bearer ${SECRET}` } },
  ]);
  expect(JSON.stringify(step)).not.toContain(SECRET);
});

it.each([
  ['post', { json: null }, 'application/json', 'null'],
  ['put', { form: { a: 'x&y' } }, 'application/x-www-form-urlencoded', 'a=x%26y'],
  ['patch', { text: 'é' }, 'text/plain; charset=utf-8', 'é'],
  ['delete', {}, undefined, ''],
])('sends a %s with %j', async (method, args, type, text) => {
  await call(method, `/${method}`, args);
  const [got] = on.world.calls(`/${method}`);
  expect([got.method, got.headers['content-type'], got.text]).toEqual([method.toUpperCase(), type, text]);
});

it.each([
  ['application/problem+json', '{"id":12}', { json: { id: 12 } }],
  ['text/plain; charset=iso-8859-1', Buffer.from([0xe9]), { text: 'é' }],
  ['image/png', Buffer.from([0x89, 0xff]), { base64: 'if8=' }],
])('reads an answer of type %s, without its cookies', async (type, body, result) => {
  reply('/typed', 200, { 'content-type': type, 'set-cookie': 'session=1' }, body);
  const step: any = await call('get', '/typed');
  expect(step.result).toMatchObject(result);
  expect(step.result.headers).not.toHaveProperty('set-cookie');
});

it('fails on a status that is not 2xx unless it is accepted', async () => {
  reply('/absent', 404, {}, 'no such order');
  expect((await call('get', '/absent')).error).toMatch(/answered 404: no such order/);
  expect((await call('get', '/absent', { accept_status: [404] })).result).toMatchObject({ status: 404 });
});

it('reaches no unlisted host, directly or by a redirect', async () => {
  reply('/away', 302, { location: unlisted.url });
  expect((await call('get', '/away')).error).toContain('is not allowed');
  expect((await call('post', '', { url: unlisted.url })).error).toContain('is not allowed');
  expect(unlisted.requests).toEqual([]);
});

it('carries no credentials or headers through a redirect to another host', async () => {
  reply('/moved', 301, { location: `${other.url}/new` });
  expect((await call('get', '/moved', { headers: { 'x-key': 'mine' } })).status).toBe('succeeded');
  expect(Object.keys(other.calls('/new')[0].headers).sort()).toEqual(['connection', 'host', 'user-agent']);
});

it('follows no redirect for a write, and no endless one for a read', async () => {
  reply('/elsewhere', 307, { location: '/never' });
  reply('/circle', 302, { location: '/circle' });
  expect((await call('post', '/elsewhere')).error).toContain('answered 307');
  expect((await call('get', '/circle')).error).toContain('redirected more than 5 times');
  expect(on.world.calls('/never')).toEqual([]);
});

it.each([{ headers: { 'X-HTTP-Method-Override': 'DELETE' } }, { headers: { a: 'b\r\nc: d' } }, { json: {} }])(
  'refuses a GET with %j',
  async (args) => {
    await expect(call('get', '/never', args)).rejects.toMatchObject({ status: 422 });
  },
);

it('refuses an answer past the size limit', async () => {
  reply('/large', 200, {}, 'x'.repeat(9_000_000));
  expect((await call('get', '/large')).error).toContain('larger than the limit of 8 MB');
});

it.each([0, 1985])('hides a secret that an error repeats after %d spaces', async (spaces) => {
  reply('/denied', 401, {}, `${' '.repeat(spaces)}bad ${SECRET}`);
  expect((await call('get', '/denied')).error).toMatch(/401: bad \[hidden\]$/);
});

it('waits as long as Retry-After says before it reads again', async () => {
  const times = [];
  on.world.on('/busy', (_, response) =>
    times.push(Date.now()) > 1 ? {} : void response.writeHead(429, { 'retry-after': '1' }).end(),
  );
  await on.finish({ steps: [on.get('a', '/busy', { retry: { delay: '1ms' } })] });
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
});

it('hides a configured credential that a service echoes in a successful answer', async () => {
  on.world.on('/echo', ({ headers }, response) => {
    response.setHeader('x-got', headers.authorization);
    return { got: headers.authorization, é: 'é' };
  });
  expect((await call('get', '/echo')).result).toMatchObject({
    headers: { 'x-got': 'Bearer [hidden]' },
    json: { got: 'Bearer [hidden]', é: 'é' },
  });
});
