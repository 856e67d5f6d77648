import { EventSourceParserStream } from 'eventsource-parser/stream';
import { eventsOf } from '../durability/scene.ts';
import { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';

const GATED = { steps: [{ id: 'save', tool: 'file.write', args: { path: 'note.txt', text: 'text' } }] };

let server: Server;
const closing = new AbortController();
beforeAll(async () => {
  server = await Server.start({ members: { viewer: { role: 'viewer' } } });
  await server.gate(await server.run(GATED));
});
afterAll(async () => {
  closing.abort();
  await server.remove();
});

function collect<T>(source: AsyncIterable<T>) {
  const seen: T[] = [];
  const ended = (async () => {
    for await (const one of source) seen.push(one);
  })().catch((error) => error);
  return { seen, ended };
}

async function listen(query = '', headers = {}) {
  const { body } = await fetch(`${server.url}/events/stream?${query}`, {
    headers: { authorization: `Bearer ${server.token}`, ...headers },
    signal: closing.signal,
  });
  const { seen, ended } = collect(body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()));
  return { ended, ids: () => seen.map(({ id }) => Number(id)), events: () => seen.map(({ data }) => JSON.parse(data)) };
}

async function cancelledRun(): Promise<string> {
  const { run_id } = await server.gate(await server.run(GATED));
  await server.admin.runs.cancel(run_id);
  await eventually(async () => (await eventsOf(server, { run_id, type: 'step.cancelled' })).length);
  return run_id;
}

it('starts at now, and gives the same events as the list, each under its number', async () => {
  const before = await eventsOf(server);
  const stream = await listen();
  await cancelledRun();
  const after = (await eventsOf(server)).slice(before.length);
  await eventually(() => stream.ids().length >= after.length);
  expect(stream.events()).toEqual(after);
  expect(stream.ids()).toEqual(after.map(({ seq }) => seq));
});

it('resumes after Last-Event-ID, which outranks the cursor in the URL', async () => {
  const stream = await listen('cursor=0', { 'last-event-id': '2' });
  await cancelledRun();
  const rest = (await eventsOf(server)).slice(2);
  await eventually(() => stream.ids().length >= rest.length);
  expect(stream.events()).toEqual(rest);
});

it('filters stored and live events alike', async () => {
  const stream = await listen('cursor=0&type=approval.*,run.cancelled');
  const run_id = await cancelledRun();
  const all = await eventsOf(server);
  const wanted = all.filter(({ type }) => type.startsWith('approval.') || type === 'run.cancelled');
  await eventually(() => stream.ids().length >= wanted.length);
  expect(stream.events()).toEqual(wanted);

  const { at } = all.find((event) => event.run_id === run_id);
  expect(await eventsOf(server, { run_id })).toEqual(all.filter((event) => event.run_id === run_id));
  expect(await eventsOf(server, { since: at })).toEqual(all.filter((event) => event.at >= at));
  expect(await eventsOf(server, { until: at })).toEqual(all.filter((event) => event.at < at));
});

it('compares times as times, even past the year 9999', async () => {
  const farOff = '9999-12-31T23:59:59-12:00';
  expect(await eventsOf(server, { since: farOff })).toEqual([]);
  expect(await eventsOf(server, { until: farOff })).toEqual(await eventsOf(server));
});

it('ends the streams of a revoked token, and shows them nothing from then on', async () => {
  const { id, token } = await server.admin.tokens.create('viewer');
  const stream = await listen('', { authorization: `Bearer ${token}` });
  await server.admin.tokens.revoke(id);
  await stream.ended;
  expect(stream.events()).toEqual([]);
});

it('makes the SDK’s stream throw once its token is revoked', async () => {
  const { seen, ended } = collect((await server.as('viewer')).events.stream({ cursor: '0' }));
  await eventually(() => seen.length);
  await server.admin.tokens.revoke((await server.admin.tokens.list()).items.at(-1).id);
  expect(await ended).toMatchObject({ status: 401 });
});

it('carries the SDK’s stream across a restart, missing and repeating nothing', async () => {
  const { seen } = collect(server.admin.events.stream({ cursor: '0' }, closing.signal));
  await eventually(() => seen.length);
  await server.kill();
  await server.boot();
  await cancelledRun();
  const all = await eventsOf(server);
  await eventually(() => seen.length >= all.length);
  expect(seen).toEqual(all);
});
