import { createHmac } from 'node:crypto';
import { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';

// A relay's side of hitl/v0. It shares no code with the server, so that one mistake cannot hide another.

export const SECRET = 'a-secret-for-tests';
export const seconds = () => Math.floor(Date.now() / 1000);

export const signature = (body: string, { secret = SECRET, t = seconds() } = {}) =>
  `t=${t},v1=${createHmac('sha256', secret).update(`${t}.${body}`).digest('hex')}`;

export const decisionOn = (dispatch: any, member: string, changes = {}) => ({
  protocol: 'hitl/v0',
  approval_id: dispatch.approval_id,
  nonce: dispatch.callback.nonce,
  payload_hash: dispatch.payload_hash,
  decision: 'approve',
  approver: { id: `${member}@example.com`, display: member, channel: 'test' },
  adjust_text: null,
  decided_at: new Date().toISOString(),
  ...changes,
});

export async function post(url: string, content: object | string, sign: (body: string) => string = signature) {
  const body = typeof content === 'string' ? content : JSON.stringify(content);
  const header = sign(body);
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(header && { 'x-draftcat-signature': header }) },
    body,
  });
  const text = await response.text();
  return { status: response.status, body: text && JSON.parse(text) };
}

export const answer = (dispatch: any, member: string, changes = {}) =>
  post(dispatch.callback.url, decisionOn(dispatch, member, changes));

export type World = Awaited<ReturnType<typeof startWorld>>;
export type Relayed = Awaited<ReturnType<typeof startRelayed>>;

/** A server whose relay is the world's `/relay`, unless `relay` says otherwise. */
export async function startRelayed(relay = {}, given?: World) {
  const world = given ?? (await startWorld());
  const member = (name: string, role = 'approver') => ({ role, relay: `${name}@example.com` });
  const server = await Server.start({
    http: { allow: [world.host] },
    members: { ada: member('ada'), grace: member('grace'), linus: member('linus'), vera: member('vera', 'viewer') },
    channels: { relay: { url: `${world.url}/relay`, secret: SECRET, ...relay } },
  });
  const calls = (run_id: string, step = 'pay') =>
    world.calls('/relay').filter(({ json }) => json.run_id === run_id && json.step === step);
  const pay = (changes = {}) => ({
    id: 'pay',
    tool: 'http.post',
    args: { url: `${world.url}/pay`, json: { amount: 40 } },
    ...changes,
  });
  return {
    world,
    server,
    calls,
    pay,
    /** Starts a run that ends in a gated step, and waits until the relay is asked. */
    async ask(changes = {}, before: object[] = []) {
      const run = await server.run({ steps: [...before, pay(changes)] });
      const { id } = await server.gate(run);
      const call = await eventually(() => calls(run)[0]);
      return { run, id, call, dispatch: call.json, approval: () => server.admin.approvals.get(id) };
    },
    async close() {
      world.close();
      await server.remove();
    },
  };
}
