import { appendFileSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../core/json.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { allEvents, anEvent, crashing, jsonl } from './scene.ts';

// Its server dies just after it has committed a record with this word in it.
const FATAL = 'a-fatal-record';
const scene = stage(() => ({ tenant: { org_id: 'acme' }, members: { olive: { role: 'operator' } } }), {
  env: crashing(FATAL, 'after'),
});
const at = (path: string) => join(scene.server.folder, path);
const linesOf = (file: string) =>
  scene.server
    .read(file)
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

beforeAll(() => {
  scene.server.env.NODE_OPTIONS = undefined;
});

describe('tollgate import', () => {
  const imported = async (query: object) => (await scene.server.admin.storage.imported({ limit: 500, ...query })).items;
  const outcomes = async (...args: string[]) => {
    const { files } = (await scene.server.cli(['import', ...args, '--json'])).json();
    return Object.fromEntries(files.map(({ file, outcome }) => [file.replace(/^[^/]+\//, ''), outcome]));
  };
  const handoff = { handoff_id: 'h1', artifact_type: 'plan', source_run_id: 'old-1', payload: { steps: 3 } };
  const session = { id: 's1', title: 'Refunds', messages: [{ role: 'user', content: 'Hello' }] };

  it('takes handoffs, sessions and events once, archives their files, and shows them as imported', async () => {
    const { server } = scene;
    const log = jsonl(anEvent({ run_id: 'old-1', scope: { org_id: 'acme' } }), anEvent({ run_id: 'old-1' }));
    server.write('in/handoffs/h1.json', JSON.stringify(handoff, null, 2));
    server.write('in/sessions.json', JSON.stringify({ s1: session }));
    server.write('in/events.jsonl', log);
    server.write('in/readme.txt', 'Not for importing');
    expect(Object.values(await outcomes('in'))).toEqual(['imported', 'imported', 'imported']);
    expect(readdirSync(at('in')).sort()).toEqual(['.tollgate-import', 'handoffs', 'readme.txt']);
    expect(server.read('in/.tollgate-import/archive/events.jsonl')).toBe(log);
    expect(linesOf('in/.tollgate-import/journal.jsonl').slice(0, 2)).toMatchObject([
      { file: 'events.jsonl', outcome: 'begun' },
      { file: 'events.jsonl', outcome: 'imported', digest: `sha256:${sha256(log)}` },
    ]);
    expect((await server.cli(['imported', 'session', 's1', '--json'])).json()).toMatchObject({
      imported: true,
      record: session,
    });

    server.write('in/again.jsonl', log);
    server.write('in/events.jsonl', log + jsonl(anEvent({ run_id: 'old-1' })));
    expect(await outcomes('in')).toEqual({ 'again.jsonl': 'known', 'events.jsonl': 'imported' });
    expect((await imported({ run_id: 'old-1' })).map(({ kind }) => kind)).toEqual([
      'event',
      'event',
      'handoff',
      'event',
    ]);
    expect(server.read('in/.tollgate-import/archive/events.jsonl')).toBe(log);
  });

  it('quarantines a whole file for one fault, with the reason', async () => {
    const { server } = scene;
    const sound = anEvent({ run_id: 'never' });
    const withFile = (content_path: string, more = {}) =>
      jsonl(sound, { ...handoff, handoff_id: 'h2', content_path, ...more });
    server.write('secret.json', jsonl(sound));
    server.write('workspace/report.txt', 'A report');
    symlinkSync(at('secret.json'), at('workspace/way-out'));
    const files = {
      'corrupt-torn.jsonl': `${jsonl(sound)}{"event_id": "e`,
      'corrupt-bytes.json': Buffer.from([0x7b, 0xff, 0x7d]),
      'corrupt-empty.json': '',
      'corrupt-other.json': '{"name": "a package"}',
      'corrupt-digest.jsonl': withFile('report.txt', { content_digest: sha256('Another report') }),
      'foreign-scope.jsonl': jsonl(sound, anEvent({ scope: { org_id: 'globex' } })),
      'foreign-name.jsonl': jsonl(sound, anEvent({ tenant: 'acme/other/default' })),
      'foreign-id.jsonl': jsonl(sound, anEvent({ tenant_id: 'globex' })),
      'conflicting-stored.jsonl': jsonl(sound, { ...handoff, payload: { steps: 4 } }),
      'conflicting-within.jsonl': jsonl(sound, { ...sound, event_type: 'run.failed' }),
      'escaping-up.jsonl': withFile('../secret.json'),
      'escaping-absolute.jsonl': withFile(at('secret.json')),
      'escaping-through.jsonl': withFile('way-out'),
      'too_large-count.jsonl': '{}\n'.repeat(20_001),
    };
    for (const [name, content] of Object.entries(files)) server.write(`bad/${name}`, content);
    symlinkSync(at('secret.json'), at('bad/escaping-link.json'));

    const names = [...Object.keys(files), 'escaping-link.json'];
    expect(await outcomes('bad')).toEqual(Object.fromEntries(names.map((name) => [name, name.split('-')[0]])));
    expect(readdirSync(at('bad'))).toEqual(['.tollgate-import']);
    expect(server.read('bad/.tollgate-import/quarantine/corrupt-torn.jsonl.reason.txt')).toMatch(
      /^corrupt: Line 2 is not valid JSON/,
    );
    expect(server.read('secret.json')).toBe(jsonl(sound));
    expect(await imported({ run_id: 'never' })).toEqual([]);

    const text = withFile('report.txt', { content_digest: sha256('A report') });
    expect((await server.admin.storage.import({ name: 'mended', text })).added).toEqual({
      handoff: 1,
      session: 0,
      event: 1,
    });
  });

  it('writes through no link that stands where its archive should', async () => {
    scene.server.write('linked/log.jsonl', jsonl(anEvent()));
    mkdirSync(at('outside'));
    symlinkSync(at('outside'), at('linked/.tollgate-import'));
    expect(await scene.server.cli(['import', 'linked'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is a link'),
    });
    expect(readdirSync(at('outside'))).toEqual([]);
  });

  it('reads a log however it was saved', async () => {
    const items = (text: string) => text.trim().replaceAll('\n', ',\n');
    const spellings = {
      windows: (text: string) => `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`,
      powershell: (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le'),
      unended: (text: string) => text.trim(),
      list: (text: string) => `[${items(text)}]`,
      named_list: (text: string) => `{"events": [\n${items(text)}\n]}`,
    };
    const logs = Object.entries(spellings).map(([run_id, spell]) => {
      const records = [anEvent({ run_id, payload: { by: 'Zoë' } }), anEvent({ run_id })];
      scene.server.write(`spelt/${run_id}.json`, spell(jsonl(...records)));
      return { run_id, records };
    });
    await outcomes('spelt', '--keep');
    for (const { run_id, records } of logs)
      expect((await imported({ run_id })).map(({ record }) => record)).toEqual(records);
    expect(readdirSync(at('spelt'))).toHaveLength(logs.length);
  });

  it('decides nothing and releases nothing, whatever a record claims', async () => {
    const { server } = scene;
    const gate = await server.gate(await server.run({ steps: [scene.post('pay', '/pay')] }));
    const [before, { run_id }] = [await allEvents(server), gate];
    const approved = {
      ...before.at(-1),
      seq: before.length + 1,
      type: 'approval.approved',
      approval_id: gate.id,
      run_id,
    };
    const text = jsonl(approved, { ...handoff, handoff_id: 'h3', status: 'approved', approval_id: gate.id });
    await server.admin.storage.import({ name: 'claims.jsonl', text });

    expect(await imported({ run_id })).toMatchObject([{ imported: true, record: approved }]);
    expect(await allEvents(server, { type: 'approval.approved', run_id })).toEqual([]);
    expect(await server.admin.approvals.get(gate.id)).toMatchObject({ status: 'pending', votes: [] });
    expect([await scene.receipts(run_id), scene.sent('/pay')]).toEqual([[], []]);
  });

  it('moves no file for a member who may not import', async () => {
    scene.server.write('theirs/broken.json', '{');
    const refused = await scene.server.cli(['import', 'theirs'], {
      TOLLGATE_API_TOKEN: await scene.server.tokenOf('olive'),
    });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('Only an admin') });
    expect(readdirSync(at('theirs'))).toEqual(['broken.json']);
  });

  it('takes each record once when the server dies between a commit and its answer', async () => {
    const { server } = scene;
    const records = ['first', FATAL, 'last'].map((note) => anEvent({ run_id: 'crash', note }));
    for (const [i, record] of records.entries()) server.write(`crash/${i}.jsonl`, jsonl(record));
    expect((await server.cli(['import', 'crash'])).code).toBe(1);
    expect(readdirSync(at('crash')).sort()).toEqual(['.tollgate-import', '1.jsonl', '2.jsonl']);

    await server.process.ended;
    await server.boot();
    expect(await outcomes('crash')).toEqual({ '1.jsonl': 'known', '2.jsonl': 'imported' });
    expect((await imported({ run_id: 'crash' })).map(({ record }) => record)).toEqual(records);
  });

  it('takes each record once when the command itself is killed midway', async () => {
    const { server } = scene;
    const records = Array.from({ length: 60 }, () => anEvent({ run_id: 'midway' }));
    for (const [i, record] of records.entries()) server.write(`many/${100 + i}.jsonl`, jsonl(record));
    const first = server.spawn(['import', 'many']);
    first.child.stdout.once('data', () => first.child.kill('SIGKILL'));
    await first.ended;
    expect((await server.cli(['import', 'many'])).code).toBe(0);
    expect((await imported({ run_id: 'midway' })).map(({ record }) => record)).toEqual(records);
    expect(readdirSync(at('many/.tollgate-import/archive'))).toHaveLength(60);
  });
});

describe('tollgate events', () => {
  const ask = () => scene.server.admin.approvals.request({ title: 'Ship it', args: {} });
  const following: any[] = [];
  function follow(...args: string[]) {
    following.push(scene.server.spawn(['events', '--follow', ...args]));
    return following.at(-1);
  }
  afterAll(() => following.forEach(({ child }) => child.kill('SIGKILL')));

  it('prints the events that pass its filters, after a cursor', async () => {
    await Promise.all([ask(), ask()]);
    const [first, ...rest] = await allEvents(scene.server, { type: 'approval.requested' });
    const { stdout } = await scene.server.cli([
      'events',
      '--type',
      'approval.requested',
      '--cursor',
      String(first.seq),
    ]);
    expect(stdout).toBe(jsonl(...rest));
  });

  it('mirrors with no gap and no repeat, across a restart of the server and its own death', async () => {
    const { server } = scene;
    const catchesUp = async () => {
      const { id } = await ask();
      await eventually(() => server.read('mirror.jsonl').includes(id));
    };
    const first = follow('--out', 'mirror.jsonl', '--cursor', '0');
    await catchesUp();
    const second = await server.cli(['events', '--out', 'mirror.jsonl']);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('Another `tollgate events`') });
    await server.kill();
    await server.boot();
    await catchesUp();

    first.child.kill('SIGKILL');
    await first.ended;
    await ask();
    appendFileSync(at('mirror.jsonl'), '{"seq":9999,"type":"appr');
    const again = follow('--out', 'mirror.jsonl', '--cursor', '0');
    await catchesUp();
    again.child.kill('SIGTERM');
    expect(await again.ended).toBe(0);
    const mirrored = linesOf('mirror.jsonl');
    expect(mirrored).toEqual((await allEvents(server)).slice(0, mirrored.length));
  });

  it('leaves a file that is no mirror as it is', async () => {
    for (const text of ['name: refund\n', 'no line break']) {
      scene.server.write('other.txt', text);
      expect((await scene.server.cli(['events', '--out', 'other.txt'])).stderr).toContain('no mirror');
      expect(scene.server.read('other.txt')).toBe(text);
    }
  });

  it('is told of a cursor that lies past the end of the log', async () => {
    expect((await scene.server.request('GET', '/events/stream?cursor=999999')).status).toBe(410);
  });
});
