import getPort from 'get-port';
import { Project } from '../support/server.ts';
import { startWorld } from '../support/world.ts';
import { answer, decisionOn, post, SECRET, seconds, signature } from './relay.ts';
import type { World } from './relay.ts';

const project = new Project();
let world: World;
beforeAll(async () => void (world = await startWorld()));
afterAll(async () => {
  world.close();
  await project.remove();
});

const verify = (args: string[], env: object = { TOLLGATE_RELAY_SECRET: SECRET }) =>
  project.cli(['hitl', 'verify', ...args], env);
const probe = (...args: string[]) => verify([`${world.url}/relay`, '--json', '--identity', 'ada@example.com', ...args]);
const relayThat = (act: (dispatch: any) => unknown) =>
  world.on('/relay', async ({ json }) => ({ did: await act(json) }));
const signing = (options: () => object) => (dispatch: any) =>
  post(dispatch.callback.url, decisionOn(dispatch, 'ada'), (body) => signature(body, options()));
const changing = (changes: object) => (dispatch: any) => answer(dispatch, 'ada', changes);

async function expectFailure(first: string, ...args: string[]) {
  const { code, json } = await probe(...args);
  const failed = json().checks.filter(({ ok }) => !ok);
  expect([code, failed[0]]).toEqual([
    1,
    { check: expect.stringContaining(first), ok: false, note: expect.any(String) },
  ]);
  expect(json()).toMatchObject({ conformant: false, failed: failed.length });
}

it('passes a relay that conforms, at the address that it is given', async () => {
  relayThat(changing({}));
  const addr = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
  const { code, json } = await probe('--addr', addr, '--public-url', `http://${addr}/`);
  expect([code, json()]).toMatchObject([0, { protocol: 'hitl/v0', conformant: true, failed: 0 }]);
  expect(json().checks).toHaveLength(10);
  expect(world.requests.at(-1).json.callback.url).toBe(`http://${addr}/hitl/v0/decisions`);
});

it('takes the secret and the identity from tollgate.yaml', async () => {
  const configured = new Project();
  configured.write('tollgate.yaml', {
    members: { grace: { role: 'approver', relay: 'grace@example.com' } },
    channels: { relay: { url: world.url, secret: SECRET } },
  });
  relayThat((dispatch) => answer(dispatch, 'grace', { decision: 'skip' }));
  const result = await configured.cli(['hitl', 'verify', `${world.url}/relay`]).finally(() => configured.remove());
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('The relay conforms') });
});

it.each([
  ['signs with another secret', signing(() => ({ secret: 'another' })), 'signed'],
  ['has a slow clock', signing(() => ({ t: seconds() - 301 })), 'signed'],
  ['sends no JSON', (dispatch: any) => post(dispatch.callback.url, 'approve'), 'parses'],
  ['alters the hash', changing({ payload_hash: 'sha256:0' }), 'hash'],
  ['alters the nonce', changing({ nonce: '0' }), 'rules'],
  ['alters the id', changing({ approval_id: '0' }), 'rules'],
  ['names another protocol', changing({ protocol: 'hitl/v1' }), 'rules'],
  ['names an outsider', changing({ approver: { id: 'eve@example.com' } }), 'rules'],
  ['reports a timeout', changing({ decision: 'timeout' }), 'rules'],
  ['adjusts with no text', changing({ decision: 'adjust' }), 'rules'],
])('fails a relay that %s', async (_fault, act, check) => {
  relayThat(act);
  await expectFailure(check);
});

it('fails a relay that never answers', async () => {
  relayThat(() => null);
  await expectFailure('arrives', '--timeout', '1s');
});

it.each([
  ['refuses the dispatch', (response: any) => response.writeHead(500).end()],
  ['hangs up', (response: any) => response.destroy()],
])('fails a relay that %s', async (_fault, act) => {
  world.on('/relay', (_call, response) => void act(response));
  await expectFailure('acknowledged');
});

it('exits with 2, and sends nothing, when it is used wrongly', async () => {
  const [url, before] = [`${world.url}/relay`, world.requests.length];
  for (const args of [[], ['http://'], [url, '--timeout', 'soon'], [url, '--addr', 'a b'], [url, '--public-url', 'x']])
    expect([args, (await verify(args)).code]).toEqual([args, 2]);
  expect((await verify([url], {})).code).toBe(2);
  expect(world.requests).toHaveLength(before);
});
