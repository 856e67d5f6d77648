import { readdirSync, readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import { FORMAT } from '../../store/migrate.ts';
import { goalsOn } from '../goals/graphs.ts';
import { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { chatOffice, DATA_FOLDERS, DATABASES } from './chat-office.ts';

// Made by scripts/record-data-folder.js.
const formats = readdirSync(DATA_FOLDERS);

it('has a stored data folder of today’s format', () => {
  expect(formats).toContain(String(FORMAT));
});

describe.each(formats)('a data folder of format %s', (format) => {
  const unpacked = (name: string) => brotliDecompressSync(readFileSync(`${DATA_FOLDERS}/${format}/${name}`));
  const parked = JSON.parse(unpacked('parked.json.br').toString());
  let office: Awaited<ReturnType<typeof chatOffice>>;
  let server: Server;
  const since = new Date().toISOString();
  const goals = goalsOn(() => server);
  const chat = (name: string) => office.platforms.find((platform) => platform.name === name);

  beforeAll(async () => {
    office = await chatOffice();
    const prepare = (fresh: Server) => {
      for (const [name, file] of Object.entries(DATABASES)) fresh.write(`.tollgate/${file}`, unpacked(name));
      fresh.write('.tollgate/temporal/has-served', '');
      for (const platform of office.platforms) {
        // New messages are numbered after the old ones.
        Object.assign(platform, { tollgate: fresh.url, count: 1000 });
        platform.messages.push(...parked.messages[platform.name]);
      }
    };
    server = await Server.start(office.config, { env: { TOLLGATE_DATABASE_URL: undefined }, prepare });
  });
  afterAll(async () => {
    await server?.remove();
    for (const platform of office.platforms) platform.close();
  });

  it.each(['slack', 'discord', 'telegram'])(
    'takes a press on an old card in %s, and updates that card',
    async (name) => {
      const { id, run_id } = parked.gates[name];
      const card = await chat(name).card(id);
      await chat(name).press(1, card, 'Approve');
      expect((await server.ended(run_id)).status).toBe('succeeded');
      expect(server.read(`workspace/${name}`)).toBe(name);
      expect((await chat(name).card(id, /approved by lead/i)).id).toBe(card.id);
    },
  );

  it('counts a vote from before with one from after', async () => {
    await chat('slack').press(1, await chat('slack').card(parked.half_voted.id), 'Approve');
    expect((await server.ended(parked.half_voted.run_id)).status).toBe('succeeded');
  });

  it('fires the timers of a wait, a gate and a lone approval', async () => {
    expect((await server.ended(parked.timer)).status).toBe('succeeded');
    expect((await server.ended(parked.expiring.run_id)).status).toBe('expired');
    await eventually(async () => (await server.admin.events.list({ type: 'approval.expired' })).items.length === 2);
  });

  it('carries a goal on from its timer to its end, with an old token', async () => {
    const { id } = await goals.asked(parked.goal);
    await server.request('POST', `/approvals/${id}/decision`, { token: parked.token, body: { decision: 'approve' } });
    expect((await goals.until(parked.goal)).status).toBe('completed');
  });

  it('fires its schedule, and keeps its memory and its chain of receipts', async () => {
    const { admin } = server;
    await eventually(async () => (await admin.events.list({ type: 'trigger.fired', since })).items.length > 0, 80_000);
    expect((await admin.memory.search({ query: 'refunds' })).items).toHaveLength(1);
    expect(await admin.receipts.verify()).toMatchObject({ valid: true });
  });
});
