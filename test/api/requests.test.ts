import { everyItem } from '../../sdk/typescript/index.ts';
import type { Server } from '../support/server.ts';
import { GATED, office, OPERATIONS } from './scene.ts';

const scene = office();
let server: Server;
beforeAll(() => void ({ server } = scene));

describe('an Idempotency-Key', () => {
  /** So that a repeat that acted again would show. */
  const UNDO = {
    pauseRun: ({ id }) => server.admin.runs.resume(id),
    resumeRun: ({ id }) => server.admin.runs.pause(id),
    pauseGoal: ({ id }) => server.admin.goals.resume(id),
    resumeGoal: ({ id }) => server.admin.goals.pause(id),
    pauseTrigger: ({ automation, id }) => server.admin.triggers.resume(automation, id),
    resumeTrigger: ({ automation, id }) => server.admin.triggers.pause(automation, id),
    archiveOrchestration: ({ name }) => server.admin.orchestrations.restore(name),
    restoreOrchestration: ({ name }) => server.admin.orchestrations.archive(name),
  };

  /** These name the member too, but follow in their own time from what was asked earlier. */
  const isSequel = ({ type, data }) =>
    (type === 'approval.requested' && data.source === 'step') || String(data.automation).startsWith('tollgate.');

  let seen = '0';
  async function newDeedsOf(member: string) {
    const [deeds, after] = [[], seen];
    for await (const event of everyItem((cursor = after) => server.admin.events.list({ cursor, limit: 500 }))) {
      seen = String(event.seq);
      if (event.actor === member && !isSequel(event)) deeds.push(event.type);
    }
    return deeds;
  }

  const posts = OPERATIONS.filter(({ method }) => method === 'POST');
  it.each(posts)('makes a repeat of $id give the same thing and do nothing', async (operation) => {
    const member = operation.serves.includes('owner') ? 'owner' : 'admin';
    const [{ path, body }, token] = [await scene.requestFor(operation), await server.tokenOf(member)];
    const send = async () => {
      const { status, json } = await server.request('POST', path, {
        body,
        token,
        headers: { 'idempotency-key': 'same' },
      });
      const { id, name, automation, number, conversation_id, url, items } = json;
      return {
        status,
        id: id ?? number ?? json.approval_id,
        name,
        conversation_id,
        url,
        token: json.token,
        each: items?.[0]?.status,
        ...(operation.id.endsWith('Trigger') && { automation }),
      };
    };
    const [first, racing] = await Promise.all([send(), send()]);
    expect(first.status).toBeLessThan(300);
    await UNDO[operation.id]?.(first);
    await newDeedsOf(member);
    expect([racing, await send()]).toEqual([first, first]);
    expect(await newDeedsOf(member)).toEqual([]);
  });

  it('makes a repeated edit give the same replacement', async () => {
    const { id } = await server.gate(await server.run(GATED));
    const edit = { decision: 'approve', args: { path: 'edited.txt', text: 'text' } } as const;
    const first = await server.admin.approvals.decide(id, edit, { idempotency_key: 'edit' });
    expect((await server.admin.approvals.decide(id, edit, { idempotency_key: 'edit' })).id).toBe(first.id);
  });

  it('belongs to one member, and to one request', async () => {
    const key = { idempotency_key: 'mine' };
    const { id } = await server.admin.runs.start('gated', {}, key);
    expect((await (await server.as('operator')).runs.start('gated', {}, key)).id).not.toBe(id);
    await expect(server.admin.runs.start('gated', { version: 1 }, key)).rejects.toMatchObject({ status: 409 });
  });
});

describe('a bad request', () => {
  const ODD = ['%00', '%ff', '%ED%A0%BD', '%F0%9F%9A%A7', "'%22%5C", '__proto__', 'constructor', 'x'.repeat(3000)];
  const NUMBERS = ['', '-1', '1.5', '1e99', 'NaN', '2147483648', '999999999999999', '0000-01-01'];

  const MEGABYTES = { saveDocument: 17, importFile: 35 };
  const tooLarge = (id: string) => `"${'x'.repeat((MEGABYTES[id] ?? 3) * 1_000_000)}"`;

  it.each([
    ['is cut short', '{"a": [', [400, 422]],
    ['is not UTF-8', Buffer.from([0x7b, 0xc3, 0x28, 0x7d]), [400]],
    ['is null', 'null', [422]],
    ['is too large', tooLarge, [413]],
    ['is deeply nested', `{"input":${'['.repeat(20_000)}${']'.repeat(20_000)}}`, [400, 413, 422]],
  ])('gets a problem document when its body %s', async (_, given, statuses) => {
    const wrong = [];
    for (const { id, method, path } of OPERATIONS.filter((one) => scene.specOf(one).requestBody)) {
      const body = typeof given === 'function' ? given(id) : given;
      const { status, headers, json } = await server.request(method, path.replace(/\{\w+\}/g, 'gated'), { body });
      // To list a text's mistakes is this route's answer.
      if (id === 'checkOrchestration' && json.valid === false) continue;
      const isProblem = headers.get('content-type').startsWith('application/problem+json') && json.status === status;
      if (!statuses.includes(status) || !isProblem || !json.type || !json.detail) wrong.push({ id, status, json });
    }
    expect(wrong).toEqual([]);
  });

  it('gets a 4xx for any odd id', async () => {
    const wrong = [];
    for (const { id, method, path } of OPERATIONS.filter(({ path }) => path.includes('{'))) {
      // These are good names for a new collection.
      const odds = ODD.filter((odd) => id !== 'saveCollection' || !['__proto__', 'constructor'].includes(odd));
      const answers = await Promise.all(odds.map((odd) => server.request(method, path.replace(/\{\w+\}/g, odd))));
      for (const [i, { status, json }] of answers.entries())
        if (!/^(4\d\d) \1$/.test(`${json?.status} ${status}`)) wrong.push(`${status} ${id} ${odds[i]}`);
    }
    expect(wrong).toEqual([]);
  });

  const reads = OPERATIONS.filter(
    ({ id, method, takesQuery }) => method === 'GET' && takesQuery && id !== 'streamEvents',
  );
  it.each(reads)('gets no 5xx for any odd query of $id', async (operation) => {
    const { path, query } = await scene.requestFor(operation);
    const names = scene.specOf(operation).parameters.flatMap((one) => (one.in === 'query' ? one.name : []));
    const failed = [];
    for (const name of names) {
      const rest = new URLSearchParams(Object.entries(query).filter(([key]) => key !== name));
      const urls = [...ODD, ...NUMBERS, `1&${name}=2`].map((odd) => `${path}?${name}=${odd}&${rest}`);
      const statuses = await Promise.all(urls.map(async (url) => (await server.request('GET', url)).status));
      failed.push(...urls.filter((_, i) => statuses[i] >= 500));
    }
    expect(failed).toEqual([]);
  });

  it('is told of an unknown route, method, filter or cursor', async () => {
    expect((await server.request('GET', '/nowhere')).json.status).toBe(404);
    expect((await server.request('DELETE', '/runs')).headers.get('allow')).toBe('GET');
    expect((await server.request('GET', '/runs?statsu=failed')).json.status).toBe(422);
    expect((await server.request('GET', '/events/stream', { headers: { 'last-event-id': 'x' } })).status).toBe(422);
  });
});

it('keeps a reason that holds NUL and a lone surrogate', async () => {
  const { id, run_id } = await server.gate(await server.run(GATED));
  const reason = 'a\0b\ud83d';
  await server.admin.approvals.decide(id, { decision: 'reject', reason }, { idempotency_key: 'odd' });
  expect((await server.admin.approvals.get(id)).winning_decision.reason).toBe(reason);
  expect((await server.ended(run_id)).status).toBe('rejected');
});
