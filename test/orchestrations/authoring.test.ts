import { randomUUID } from 'node:crypto';
import { stringify } from 'yaml';
import { Project } from '../support/server.ts';
import { stage } from '../support/stage.ts';
import { changed, idle, launch } from './scene.ts';

const members = {
  olga: { role: 'operator' },
  otto: { role: 'operator' },
  root: { role: 'admin' },
  leaver: { role: 'operator' },
  vera: { role: 'viewer' },
  bot: { role: 'agent', capabilities: ['orchestration.write'] },
};
const scene = stage(() => ({ members }));
const api = () => scene.server.admin.orchestrations;
const as = async (member: string) => (await scene.server.as(member)).orchestrations;
const fresh = () => `o-${randomUUID()}`;
const refusal = (status: number, problem = {}) => ({ status, problem });

/** A draft whose `build` node runs an automation of the draft's own name, so that a test may edit it. */
async function draft(author = 'admin', builder = 'admin', automation = {}) {
  const name = fresh();
  await (await scene.server.as(builder)).automations.save(name, idle(name, automation));
  const definition = changed((g) => (g.nodes.build.automation = name), name);
  await (await as(author)).save(name, definition);
  const edit = () => scene.server.admin.automations.save(name, idle(name, { description: randomUUID() }));
  return { name, definition, edit };
}

beforeAll(() => Promise.all(['plan', 'build'].map((name) => scene.server.admin.automations.save(name, idle(name)))));

it('saves a draft that is no valid graph, refuses to publish it, and says where by line', async () => {
  const name = fresh();
  const text = `# Not finished\nroot: a\nnodes:\n  a: { automation: plan }\nedges: []\n`;
  const problems = [
    { code: 'missing_terminal', line: 3 },
    { code: 'missing_outgoing_transition', node: 'a', line: 4 },
  ];
  expect(await api().save(name, text)).toMatchObject({ name, revision: 1, valid: false, problems });
  expect(await api().get(name)).toMatchObject({ source: text, status: 'draft', version: null });
  expect(await api().validate(name)).toMatchObject({ valid: false, problems });
  await expect(api().publish(name)).rejects.toMatchObject(refusal(422, { problems }));
  await expect(api().compare(name)).rejects.toMatchObject(refusal(409));
});

it('stores nothing that has the wrong shape, another name or an owner written in', async () => {
  const name = fresh();
  for (const body of ['nodes: [', launch('other'), { ...launch(name), created_by: 'olga' }, ''])
    await expect(api().save(name, body)).rejects.toMatchObject(refusal(422));
  await expect(api().save('a b', launch('a b'))).rejects.toMatchObject(refusal(422));
  await expect(api().get(name)).rejects.toMatchObject(refusal(404));
});

it('keeps any text, a NUL included', async () => {
  const [name, description] = [fresh(), 'a\0b 日本語'];
  await api().save(name, { ...launch(name), description });
  expect((await api().publish(name)).definition.description).toBe(description);
  expect((await api().get(name)).description).toBe(description);
});

it('lets exactly one of several edits of the same revision win', async () => {
  const { name, definition } = await draft();
  const edits = await Promise.allSettled(
    [1, 2, 3, 4, 5].map((n) => api().save(name, { ...definition, description: `${n}` }, { if_match: 1 })),
  );
  const losers = edits.flatMap((edit) => (edit.status === 'rejected' ? [edit.reason] : []));
  expect(losers).toMatchObject(Array(4).fill(refusal(412, { current_revision: 2 })));
  expect((await api().get(name)).description).toBe(`${edits.findIndex(({ status }) => status === 'fulfilled') + 1}`);
  await expect(api().publish(name, { if_match: 1 })).rejects.toMatchObject(refusal(412));
  await expect(api().archive(name, { if_match: 1 })).rejects.toMatchObject(refusal(412));
});

it('reads If-Match as it is written in practice, and gives an ETag', async () => {
  const name = fresh();
  const put = async (tag: string) =>
    (await scene.server.request('PUT', `/orchestrations/${name}`, { body: launch(name), headers: { 'if-match': tag } }))
      .status;
  const statuses = [];
  for (const tag of ['*', '"1"', '"0"', '"0"', '"1"', '1', 'W/"1"', '*', 'one']) statuses.push(await put(tag));
  expect(statuses).toEqual([412, 412, 200, 412, 200, 200, 200, 200, 400]);
  expect((await scene.server.request('GET', `/orchestrations/${name}`)).headers.get('etag')).toBe('"1"');
});

it('pins automations, so that an edit changes no version and blocks publishing until a refresh', async () => {
  const { name, edit } = await draft();
  const first = await api().publish(name);
  expect(first).toMatchObject({ version: 1, pins: { plan: 1, [name]: 1 }, published_by: 'admin' });
  await edit();

  expect(await api().staleReferences(name)).toMatchObject({
    stale: true,
    items: [
      { automation: 'plan', status: 'fresh' },
      { automation: name, status: 'stale', nodes: ['build'], pinned_version: 1, latest_version: 2 },
    ],
  });
  const stale = { problems: [{ code: 'stale_reference', node: 'build' }] };
  await expect(api().publish(name)).rejects.toMatchObject(refusal(422, stale));
  expect(await api().refreshReferences(name)).toMatchObject({ revision: 2, pins: { [name]: 2 } });
  const changes = [{ part: 'pin', id: name, change: 'changed', before: 1, after: 2 }];
  expect(await api().compare(name)).toEqual({ from: 1, to: null, changes });

  expect(await api().publish(name)).toMatchObject({ version: 2, pins: { [name]: 2 } });
  expect(await api().version(name, 1)).toEqual(first);
  expect(await api().compare(name, { from: 1, to: 2 })).toMatchObject({ changes });
  expect([(await api().staleReferences(name)).stale, (await api().staleReferences(name, 1)).stale]).toEqual([
    false,
    true,
  ]);
  const page = await api().versions(name, { limit: 1 });
  expect([page.items, (await api().versions(name, { cursor: page.next_cursor })).items]).toMatchObject([
    [{ version: 2 }],
    [{ version: 1 }],
  ]);
  await expect(api().version(name, 3)).rejects.toMatchObject(refusal(404));
});

it('pins at publishing an automation that was saved after the draft', async () => {
  const name = fresh();
  await api().save(
    name,
    changed((g) => (g.nodes.build.automation = name), name),
  );
  const status = async () => (await api().staleReferences(name)).items[1].status;
  expect(await status()).toBe('missing');
  await scene.server.admin.automations.save(name, idle(name));
  expect(await status()).toBe('unpinned');
  expect((await api().publish(name)).pins[name]).toBe(1);
  expect(await status()).toBe('fresh');
});

it('makes one version of racing publishes, and answers a repeated key with its own', async () => {
  const { name, definition } = await draft();
  const racers = await Promise.all([
    api().publish(name, { idempotency_key: 'k' }),
    api().publish(name),
    api().publish(name),
  ]);
  expect(racers.map(({ version }) => version)).toEqual([1, 1, 1]);
  await api().save(name, { ...definition, description: 'Later' });
  expect((await api().publish(name, { idempotency_key: 'k' })).version).toBe(1);
  expect((await api().publish(name)).version).toBe(2);
});

it('tries a transition on the draft or on a version, and changes nothing', async () => {
  const { name, definition, edit } = await draft();
  await api().publish(name);
  await edit();
  await api().save(name, definition);
  const events = async () => (await scene.server.admin.events.list({ limit: 500 })).items.length;
  const before = await events();

  const wake = (version?: number) => api().dryRun(name, { from: 'cool_off', version });
  expect([await wake(), await wake(1)]).toMatchObject([
    { allowed: true, automation_version: 2, needs_approval: false, edge: definition.edges[1] },
    { allowed: true, automation_version: 1 },
  ]);
  expect(await api().dryRun(name, { from: 'plan', artifact: { type: 'plan', value: { weeks: 9 } } })).toMatchObject({
    allowed: false,
    needs_approval: true,
    problems: [{ code: 'artifact_schema_mismatch', path: ['artifact', 'value', 'weeks'] }],
  });
  expect(await api().dryRun(name, { from: 'build' })).toMatchObject({ allowed: false, edge: null, target: null });
  await expect(api().dryRun(name, { from: 'nowhere' })).rejects.toMatchObject(refusal(422));
  expect(await events()).toBe(before);
});

it('freezes an archived orchestration until it is restored, and records who did what', async () => {
  const { name, definition } = await draft('olga');
  const olga = await as('olga');
  await olga.publish(name);
  expect((await api().archive(name)).status).toBe('archived');
  for (const change of [
    () => olga.save(name, definition),
    () => olga.publish(name),
    () => olga.refreshReferences(name),
  ])
    await expect(change()).rejects.toMatchObject(refusal(409));
  expect((await api().list({ status: 'archived' })).items).toMatchObject([{ name }]);
  expect((await api().version(name, 1)).version).toBe(1);
  expect((await olga.restore(name)).status).toBe('published');

  const { items } = await scene.server.admin.events.list({ type: 'orchestration.*', limit: 500 });
  expect(items.filter(({ data }) => data.name === name).map(({ type, actor }) => `${type} ${actor}`)).toEqual([
    'orchestration.saved olga',
    'orchestration.published olga',
    'orchestration.archived admin',
    'orchestration.restored olga',
  ]);
});

it('lets only the owner or an admin change one, and never changes the owner', async () => {
  const { name, definition } = await draft('olga');
  for (const other of [await as('otto'), await as('vera')]) {
    expect((await other.validate(name)).valid).toBe(true);
    await expect(other.save(name, definition)).rejects.toMatchObject(refusal(403));
    for (const action of ['publish', 'archive', 'restore', 'refreshReferences'])
      await expect(other[action](name)).rejects.toMatchObject(refusal(403));
  }
  await api().save(name, { ...definition, description: 'Tidied' });
  expect(await api().get(name)).toMatchObject({ created_by: 'olga', updated_by: 'admin' });
});

it('shows an agent that may author only its own', async () => {
  const [own, others, bot] = [await draft('bot'), await draft('olga'), await as('bot')];
  expect((await bot.publish(own.name)).published_by).toBe('bot');
  expect((await bot.list()).items).toMatchObject([{ name: own.name }]);
  for (const action of ['get', 'validate', 'versions', 'staleReferences', 'publish', 'archive'])
    await expect(bot[action](others.name)).rejects.toMatchObject(refusal(404));
});

describe('the command', () => {
  const cli = (...args: string[]) => scene.server.cli(['orchestration', ...args]);

  it('publishes a file, and reports its mistakes by line', async () => {
    const name = fresh();
    scene.server.write(
      'a.yaml',
      changed((g) => (g.edges[3].to = 'dnoe'), name),
    );
    expect(await cli('publish', 'a.yaml')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^a.yaml:\d+:5: error: edges\[3\].to: Unknown node "dnoe". Did you mean "done"\?/),
    });
    scene.server.write('a.yaml', `# Why\n${stringify(launch(name))}`);
    expect((await cli('publish', 'a.yaml')).stdout).toBe(`Published ${name} as version 1, with build v1, plan v1.\n`);
    const [shown, allowed, refused] = await Promise.all([
      cli('show', name),
      cli('dry-run', name, 'plan', '--at', '1', '--artifact', '{"type":"plan","value":{}}'),
      cli('dry-run', name, 'build', 'biult'),
    ]);
    expect(shown.stdout).toBe(scene.server.read('a.yaml'));
    expect(allowed).toMatchObject({ code: 0, stdout: 'plan goes to cool_off on planned, once approved.\n' });
    expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining('Did you mean "built"?') });
  });

  it('validates a file against the server, excusing an automation that is only in a file', async () => {
    scene.server.write(
      'b.yaml',
      changed((g) => (g.nodes.build.automation = 'unsaved')),
    );
    scene.server.write('unsaved.yaml', idle('unsaved'));
    const missing = [{ code: 'missing_automation', node: 'build' }];
    const check = async (...files: string[]) =>
      (await scene.server.cli(['validate', '--json', ...files])).json().files[0];
    expect(await check('b.yaml')).toMatchObject({ valid: false, problems: missing });
    expect(await check('b.yaml', 'unsaved.yaml')).toMatchObject({ valid: true, warnings: missing });
  });

  it('validates the orchestrations folder with no server, against the automations beside it', async () => {
    const project = new Project();
    project.write('automations/plan.yaml', idle('plan', { artifact: { type: 'note' } }));
    project.write('orchestrations/wrong.yaml', launch());
    project.write(
      'orchestrations/right.yaml',
      changed((g) => delete g.edges[0].artifact),
    );
    const { code, json } = await project.cli(['validate', '--json']);
    await project.remove();
    expect([code, ...json().files]).toMatchObject([
      1,
      { file: 'automations/plan.yaml', valid: true },
      { valid: true, warnings: [{ code: 'missing_automation', node: 'build' }] },
      { valid: false, problems: [{ code: 'source_artifact_mismatch', node: 'plan' }] },
    ]);
  });
});

it('blocks publishing once an automation’s owner has lost the authority that it needs', async () => {
  const exempt = { steps: [{ id: 'a', tool: 'file.write', args: { path: 'a', text: 'a' }, skip_approval: true }] };
  const drafts = [await draft('admin', 'leaver'), await draft('admin', 'otto'), await draft('admin', 'root', exempt)];
  const staying = { ...members, leaver: undefined };
  scene.server.write('tollgate.yaml', {
    members: { ...staying, otto: { role: 'viewer' }, root: { role: 'operator' } },
  });
  await scene.server.kill('SIGTERM');
  await scene.server.boot();

  const problems = [{ code: 'automation_authority_denied', node: 'build' }];
  for (const { name } of drafts) {
    expect(await api().validate(name)).toMatchObject({ valid: false, problems });
    await expect(api().publish(name)).rejects.toMatchObject(refusal(422, { problems }));
    await scene.server.admin.automations.save(name, (await scene.server.admin.automations.get(name)).definition);
    await api().refreshReferences(name);
    expect((await api().publish(name)).pins[name]).toBe(2);
  }
});
