import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { MAIN, Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';

let server: Server, world: Awaited<ReturnType<typeof startWorld>>;
beforeAll(async () => {
  world = await startWorld();
  server = await Server.start({ http: { allow: [world.host] }, members: { lead: { role: 'approver' } } });
});
afterAll(async () => {
  world.close();
  await server.remove();
});

const json = async (...args: string[]) => (await server.cli([...args, '--json'])).json();
const post = (path: string, more = {}, body: object = { amount: 500, order: '7' }) => ({
  id: 'pay',
  tool: 'http.post',
  args: { url: world.url + path, json: body },
  ...more,
});
const sent = (path: string) => world.calls(path).map((call) => call.json);
async function gated(...steps: object[]) {
  const run = await server.run({ steps });
  return { run, id: (await server.gate(run)).id };
}

describe('run', () => {
  it('types each input by its schema, and keeps stdout for the one JSON document', async () => {
    server.write('echo.yaml', {
      name: 'echo',
      inputs: { order: { type: 'string' }, amount: { type: 'number' }, tags: { type: 'array', default: [] } },
      steps: [{ id: 'look', tool: 'http.get', args: { url: world.url } }],
      output: '${{ input }}',
    });
    const first = await server.cli(['run', 'echo.yaml', '-i', 'order=1001', '-i', 'amount=7', '--json']);
    expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining('✓ look') });
    expect(first.json().output).toEqual({ order: '1001', amount: 7, tags: [] });

    server.write('input.json', '{"order": "a", "amount": 1, "tags": ["x"]}');
    expect((await json('run', 'echo', '-i', '@input.json', '-i', 'amount=2')).output).toMatchObject({ amount: 2 });
    expect(await server.cli(['run', 'echo', '-i', 'ordr=1', '-i', 'amount=x'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Did you mean "order".*must be number/),
    });
  });

  it('names the file and line of a mistake that the server finds', async () => {
    server.write('typo.yaml', 'name: typo\nsteps:\n  - { id: a, tool: http.gte }\n');
    expect(await server.cli(['run', 'typo.yaml'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^typo.yaml:3:14: error: .*"http.get"/),
    });
  });

  it('exits with 1 when the run fails, and prints the command that carries it on', async () => {
    server.write('late.yaml', { name: 'late', steps: [{ id: 'a', tool: 'file.read', args: { path: 'late.txt' } }] });
    const { code, stdout } = await server.cli(['run', 'late.yaml']);
    expect(code).toBe(1);
    const [, id] = /tollgate retry (\S+)/.exec(stdout);
    server.write('workspace/late.txt', 'here');
    expect((await json('retry', id)).error).toBeNull();
    expect((await server.ended(id)).status).toBe('succeeded');
  });

  it('detaches from a run, which can then be listed, paused, resumed and cancelled', async () => {
    server.write('slow.yaml', { name: 'slow', steps: [post('/slow')] });
    const id = (await server.cli(['run', 'slow.yaml', '--detach'])).stdout.trim();
    const gate = await server.gate(id);
    expect((await json('runs', '--automation', 'slow', '--status', 'waiting')).items).toMatchObject([{ id }]);
    expect((await server.cli(['runs', id])).stdout).toMatch(new RegExp(`pay +http.post +waiting +${gate.id}`));
    expect((await json('pause', id)).status).toBe('paused');
    expect((await json('resume', id)).status).toMatch(/running|waiting/);
    expect((await server.cli(['cancel', id])).stdout).toBe(`${id}: cancelled\n`);
    expect((await server.cli(['pending', '--run', id])).stdout).toBe('Nothing waits for a decision.\n');
  });
});

describe('at a gate in a terminal', () => {
  /** Runs a file in a pseudo-terminal, and types each answer once its question shows. */
  async function converse(path: string, ...turns: [question: string, keys: string][]) {
    const file = server.write(`${path.slice(1)}.yaml`, { name: path.slice(1), steps: [post(path)] });
    const command = [process.execPath, MAIN, 'run', file];
    const args =
      process.platform === 'linux'
        ? ['-qec', command.map((word) => `'${word}'`).join(' '), '/dev/null']
        : ['-q', '/dev/null', ...command];
    const child = spawn('script', args, { cwd: server.folder, env: server.env });
    const closed = once(child, 'close');
    let screen = '';
    child.stdout.setEncoding('utf8').on('data', (chunk) => (screen += chunk));
    for (const [question, keys] of turns) {
      await eventually(() => screen.includes(question));
      screen = '';
      child.stdin.write(keys);
    }
    return (await closed)[0];
  }

  it('asks again after an empty answer or a faulty edit, then sends the edit', async () => {
    const code = await converse(
      '/edited',
      ['[w]ait?', '\r'],
      ['[w]ait?', 'e\r'],
      ['path=value:', 'json.amont=50\r'],
      ['[w]ait?', 'e\r'],
      ['path=value:', 'json.amount=50\r'],
    );
    expect([code, sent('/edited')]).toEqual([0, [{ amount: 50, order: '7' }]]);
  });

  it('sends nothing after a rejection', async () => {
    const code = await converse('/refused', ['[w]ait?', 'r\r'], ['Reason', 'too much\r']);
    expect([code, sent('/refused')]).toEqual([1, []]);
  });

  it('leaves the gate open after Ctrl-D and Ctrl-C', async () => {
    expect(await converse('/left', ['[w]ait?', '\x04'], ['Approve it with', '\x03'])).toBe(130);
    expect((await server.admin.runs.list({ automation: 'left' })).items).toMatchObject([{ status: 'waiting' }]);
  });
});

describe('deciding', () => {
  it('changes single arguments with --set, keeping text as text, and refuses a name that is not there', async () => {
    const { run, id } = await gated(post('/set'));
    expect((await server.cli(['approve', id, '--set', 'json.amont=50'])).code).toBe(1);
    const edit = await json('approve', id, '--set', 'json.amount=50', '--set', 'json.order=8');
    expect(edit).toMatchObject({ status: 'approved', supersedes: id });
    await server.ended(run);
    expect(sent('/set')).toEqual([{ amount: 50, order: '8' }]);
  });

  it('replaces all the arguments with --args', async () => {
    const { run, id } = await gated(post('/args'));
    await server.cli(['approve', id, '--args', JSON.stringify({ url: `${world.url}/args`, json: [1] })]);
    await server.ended(run);
    expect(sent('/args')).toEqual([[1]]);
  });

  it('decides many at once, and names who had settled one already', async () => {
    const [first, second] = [await gated(post('/many')), await gated(post('/many'))];
    expect((await json('reject', first.id, '-r', 'a duplicate')).status).toBe('rejected');
    const { code, stdout } = await server.cli(['approve', first.id, second.id]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/refused: .*rejected by admin: a duplicate.*\n.*approved by admin\n/);
    await server.ended(second.run);
    expect(sent('/many')).toHaveLength(1);
  });

  it('sends a step back with feedback', async () => {
    const { run, id } = await gated(post('/rework', { approval: { rework: 'pay' } }, { note: '${{ feedback }}' }));
    expect((await json('rework', id, 'be', 'brief')).status).toBe('reworked');
    expect((await server.gate(run)).args.json).toEqual({ note: 'be brief' });
  });

  it('prints the commands that answer an uncertain write', async () => {
    world.on('/doubt', (_, response) => void response.writeHead(500).end());
    const { run, id } = await gated(post('/doubt'));
    await server.admin.approvals.decide(id, { decision: 'approve' });
    const doubt = await server.gate(run);
    expect((await server.cli(['pending', doubt.id])).stdout).toContain(`approve ${doubt.id} --choice mark_done`);
    await server.cli(['approve', doubt.id, '--choice', 'mark_done', '--value', '{"by":"hand"}']);
    expect((await server.ended(run)).steps[0].result).toEqual({ by: 'hand' });
  });

  it('shows control and invisible characters as escapes, and gives them back exactly as JSON', async () => {
    const note = 'a\x1b[2K\r\x9b\u202e\u{e0041}b';
    const step = post('/escapes', { approval: { title: '${{ input.note }}' } }, { note: '${{ input.note }}' });
    const run = await server.run({ inputs: { note: { type: 'string' } }, steps: [step] }, { note });
    await server.gate(run);
    const { stdout } = await server.cli(['pending', '--run', run]);
    expect(stdout).toMatch(/^[ -~\n]+$/);
    expect(stdout).toContain('a\\u001b[2K');
    expect((await json('pending', '--run', run)).items[0].args.json).toEqual({ note });
  });

  it('marks long arguments as cut in the list, and shows them whole by id', async () => {
    const { run, id } = await gated(post('/long', {}, { text: `${'x'.repeat(1000)}THE-END` }));
    const listed = (await server.cli(['pending', '--run', run])).stdout;
    expect(listed).toContain(`See them whole: tollgate pending ${id}`);
    expect(listed).not.toContain('THE-END');
    expect((await server.cli(['pending', id])).stdout).toContain('THE-END');
  });
});

it('makes a member’s token, which decides in their name until it is revoked', async () => {
  const made = await json('token', 'create', 'lead');
  const asLead = { TOLLGATE_API_TOKEN: '', TOLLGATE_API_TOKEN_FILE: server.write('lead.token', `${made.token}\n`) };
  const { id } = await gated(post('/lead', { approval: { approvers: ['lead'] } }));
  expect((await server.cli(['pending', id])).stdout).toMatch(/^ {2}who +lead$/m);
  expect((await server.cli(['approve', id], asLead)).stdout).toBe(`${id}: approved by lead\n`);

  await server.cli(['token', 'revoke', made.id]);
  expect((await json('token', 'list')).items).toMatchObject([{ id: made.id, revoked_at: expect.any(String) }]);
  expect(await server.cli(['pending'], asLead)).toMatchObject({ code: 1, stderr: expect.stringContaining('revoked') });
});

it('finds the running server healthy', async () => {
  expect((await json('doctor')).checks).toContainEqual({
    name: 'server',
    ok: true,
    detail: expect.stringContaining('knows you as admin'),
  });
});

describe('a newcomer’s slips', () => {
  const look = (name: string) => ({ name, steps: [{ id: 'a', tool: 'file.list' }] });

  it('are answered with what to type', async () => {
    const { run, id } = await gated(post('/slips', { approval: { approvers: ['lead'] } }));
    server.write('needy.yaml', { ...look('needy'), inputs: { order: { type: 'string' } } });
    server.write('graph.yaml', { name: 'graph', root: 'a', nodes: {} });
    const slips: [string[], RegExp][] = [
      [['approve', run], /That id is for `tollgate runs`\. `tollgate pending` lists approvals/],
      [['approve', id], /may not decide[^]*TOLLGATE_API_TOKEN/],
      [['run', 'unsaved'], /`tollgate save FILE`/],
      [['run', 'needy.yaml'], /-i order=VALUE/],
      [['save', 'graph.yaml'], /`tollgate orchestration publish FILE`/],
    ];
    for (const [words, advice] of slips) expect((await server.cli(words)).stderr).toMatch(advice);
    await server.admin.runs.cancel(run);
  });

  it('save nothing of a folder until all of it is right', async () => {
    server.write('many/a.yaml', look('first'));
    server.write('many/b.yaml', { name: 'second' });
    expect((await server.cli(['save', 'many'])).stderr).toMatch(/^many.b.yaml:1:1/);
    server.write('many/b.yaml', look('first'));
    expect((await server.cli(['save', 'many'])).stderr).toContain('both named first');
    await expect(server.admin.automations.get('first')).rejects.toThrow('There is no automation');
    server.write('many/b.yaml', look('second'));
    expect((await json('save', 'many')).items).toMatchObject([{ name: 'first' }, { name: 'second' }]);
  });
});
