import { createHash } from 'node:crypto';
import { isSigned, signedHeaders } from '../../core/chat/hitl.ts';
import { eventually } from '../support/wait.ts';
import { answer, decisionOn, post, seconds, signature, startRelayed } from './relay.ts';
import type { Relayed } from './relay.ts';

let relay: Relayed;
beforeAll(async () => void (relay = await startRelayed({ trusted: true })));
afterAll(() => relay.close());

const RESOLVED = { status: 200, body: { status: 'recorded', resolved: true } };
const CLOSED = { status: 409, body: { status: 'already_resolved' } };
const FORBIDDEN = { status: 403, body: '' };

describe('the signature', () => {
  const VECTOR = 't=1800000000,v1=26953e652e56654d18b843c6cac4a561f603262c8996b6b0d777be07c2281420';

  it('matches the protocol’s test vector', () => {
    expect(signedHeaders('demo', '{}', 1_800_000_000_999)['x-draftcat-signature']).toBe(VECTOR);
    expect(signature('{}', { secret: 'demo', t: 1_800_000_000 })).toBe(VECTOR);
  });

  it('holds for 300 seconds either way, inclusive', () => {
    const holds = (skew: number) => isSigned('demo', VECTOR, '{}', (1_800_000_000 + skew) * 1000);
    expect([-301, -300, 0, 300, 301].map(holds)).toEqual([false, true, true, true, false]);
  });
});

describe('a dispatch', () => {
  it('is signed, has the protocol’s fields, and hashes the text that it shows', async () => {
    const { run, call, dispatch, approval } = await relay.ask({ approval: { title: 'Refund Zoë', quorum: 2 } });
    const { automation, requested_at, expires_at, args_hash } = await approval();
    const t = Number(/^t=(\d+)/.exec(call.headers['x-draftcat-signature'])[1]);
    expect(Math.abs(t - seconds())).toBeLessThan(300);
    expect(call.headers).toMatchObject({
      'content-type': 'application/json',
      'x-hitl-protocol': 'hitl/v0',
      'x-draftcat-signature': signature(call.text, { t }),
    });
    const hex = expect.stringMatching(/^[\da-f]{32}$/);
    expect(dispatch).toEqual({
      protocol: 'hitl/v0',
      approval_id: hex,
      run_id: run,
      pipeline: automation,
      step: 'pay',
      issued_at: requested_at,
      expires_at,
      risk: 'normal',
      quorum: { required: 2, collected: 0 },
      approvers: ['ada@example.com', 'grace@example.com', 'linus@example.com'],
      payload_hash: `sha256:${createHash('sha256').update(dispatch.draft.body).digest('hex')}`,
      draft: { content_type: 'text/plain', body: expect.stringMatching(/Refund Zoë.*http\.post.*"amount": 40/s) },
      budget: { spent_pipeline: 0 },
      actions: [{ verb: 'approve' }, { verb: 'skip' }],
      callback: { url: `${relay.server.url}/hitl/v0/decisions`, nonce: hex },
    });
    expect(dispatch.draft.body).toContain(args_hash);
  });

  it('cuts huge arguments, says so, and links to a page that shows them whole and decides nothing', async () => {
    const args = { url: `${relay.world.url}/pay`, json: { note: `${'語'.repeat(50_000)}the end` } };
    const { call, dispatch, approval } = await relay.ask({ args });
    expect(Buffer.byteLength(call.text)).toBeLessThan(28_000);
    const [, url] = /\[cut\].*See it whole: (\S+)/s.exec(dispatch.draft.body);
    expect(await (await fetch(url)).text()).toContain(args.json.note);
    expect(await approval()).toMatchObject({ status: 'pending', votes: [] });
    expect(await answer(dispatch, 'ada')).toEqual(RESOLVED);
  });
});

describe('a decision', () => {
  it('is refused with the status of the first check that it fails, and leaves no vote', async () => {
    const { dispatch, approval } = await relay.ask({ approval: { approvers: ['ada', 'grace'] } });
    const { url } = dispatch.callback;
    const good = decisionOn(dispatch, 'ada');
    for (const method of ['GET', 'PUT', 'DELETE']) expect((await fetch(url, { method })).status).toBe(405);

    for (const sign of [
      () => '',
      () => 't=1,v1=zz',
      () => signature('{}'),
      (body: string) => signature(body, { secret: 'another' }),
      (body: string) => signature(body, { t: seconds() - 301 }),
      (body: string) => signature(body, { t: seconds() + 400 }),
    ]) {
      for (const body of [good, '{']) expect(await post(url, body, sign)).toEqual({ status: 401, body: '' });
    }
    for (const body of ['', '{', '[]', { ...good, nonce: 7 }, { ...good, padding: 'x'.repeat(65_536) }])
      expect((await post(url, body)).status).toBe(400);
    for (const approval_id of ['0'.repeat(32), '', '\0', (await approval()).id])
      expect(await post(url, { ...good, approval_id, nonce: 'wrong' })).toEqual(CLOSED);

    for (const changes of [
      { protocol: 'hitl/v1' },
      { nonce: '0'.repeat(32) },
      { nonce: undefined },
      { payload_hash: `sha256:${'0'.repeat(64)}` },
      ...['timeout', 'adjust', 'constructor'].map((decision) => ({ decision, adjust_text: 'less' })),
      ...['linus@example.com', 'vera@example.com', 'Ada@example.com', 'ada', ''].map((id) => ({ approver: { id } })),
      { approver: undefined },
      { approver: null },
    ]) {
      expect([changes, await post(url, { ...good, ...changes })]).toEqual([changes, FORBIDDEN]);
    }
    expect(await approval()).toMatchObject({ status: 'pending', votes: [] });
  });

  it('may be 65,536 bytes, have unknown fields, and come from a clock that runs ahead', async () => {
    const { run, dispatch } = await relay.ask();
    const body = JSON.stringify(decisionOn(dispatch, 'ada', { unknown: {} })).padEnd(65_536);
    expect(await post(dispatch.callback.url, body, () => signature(body, { t: seconds() + 300 }))).toEqual(RESOLVED);
    expect((await relay.server.ended(run)).status).toBe('succeeded');
    expect(await post(dispatch.callback.url, body)).toEqual(CLOSED);
  });

  it('cannot use one gate’s nonce on another', async () => {
    const [one, other] = [await relay.ask(), await relay.ask()];
    expect(await answer(one.dispatch, 'ada', { nonce: other.dispatch.callback.nonce })).toEqual(FORBIDDEN);
  });

  it('is told of expiry after the nonce is checked, and before the verb and the person are', async () => {
    const { run, dispatch } = await relay.ask({ approval: { expires_after: '6s' } });
    expect((await relay.server.ended(run)).status).toBe('expired');
    expect(await answer(dispatch, 'ada', { nonce: 'wrong' })).toEqual(FORBIDDEN);
    for (const member of ['ada', 'nobody'])
      expect(await answer(dispatch, member)).toEqual({ status: 410, body: { status: 'expired' } });
  });

  it('counts once for each member, up to a whole quorum at high risk if the relay is trusted', async () => {
    const { run, dispatch, approval } = await relay.ask({ risk: 'high', approval: { quorum: 2 } });
    const tally = { status: 'recorded', resolved: false, collected: 1, required: 2 };
    expect(await answer(dispatch, 'ada')).toEqual({ status: 200, body: tally });
    expect(await answer(dispatch, 'ada')).toEqual({ status: 200, body: { ...tally, note: 'duplicate approver' } });
    expect(await answer(dispatch, 'grace')).toEqual(RESOLVED);
    expect(await answer(dispatch, 'linus')).toEqual(CLOSED);
    expect((await relay.server.ended(run)).status).toBe('succeeded');
    expect((await approval()).votes.map(({ credential }) => credential.id)).toEqual([
      'channel:relay:ada@example.com',
      'channel:relay:grace@example.com',
    ]);
  });

  it('rejects with one skip', async () => {
    const { run, dispatch } = await relay.ask({ approval: { quorum: 2 } });
    await answer(dispatch, 'ada');
    expect(await answer(dispatch, 'grace', { decision: 'skip' })).toEqual(RESOLVED);
    expect((await relay.server.ended(run)).status).toBe('rejected');
  });

  it('sends work back with adjust, and the old dispatch cannot decide the new round', async () => {
    const draft = { id: 'draft', tool: 'http.get', args: { url: `${relay.world.url}/draft` } };
    const { run, dispatch, approval } = await relay.ask({ approval: { rework: 'draft' } }, [draft]);
    expect(dispatch.actions).toContainEqual({ verb: 'adjust', accepts: 'text' });
    expect(await answer(dispatch, 'ada', { decision: 'adjust', adjust_text: ' \n' })).toEqual(FORBIDDEN);
    const adjust_text = `${' '.repeat(20_000)}Make it 30`;
    expect(await answer(dispatch, 'ada', { decision: 'adjust', adjust_text })).toEqual(RESOLVED);
    expect(await approval()).toMatchObject({ status: 'reworked', winning_decision: { reason: 'Make it 30' } });

    const { json: second } = await eventually(() => relay.calls(run)[1]);
    expect(relay.world.calls('/draft')).toHaveLength(2);
    expect(await answer(dispatch, 'ada')).toEqual(CLOSED);
    expect(await answer(second, 'ada')).toEqual(RESOLVED);
  });
});
