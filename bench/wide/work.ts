import { numbers, pick, random, spelt, words } from './scene.ts';
import type { Scene } from './scene.ts';
import type { Sheet } from './sheet.ts';

/** Reads, of which some use an earlier one's result, and some have a condition or a check. */
const chainOf = ({ world }: Scene, count: number) =>
  numbers(count).map((n) => {
    const earlier = `steps.read${Math.floor(random() * n)}.status`;
    const extras = [{}, { check: 'result.status == 200' }, ...(n > 0 ? [{ if: `${earlier} == 200` }] : [])];
    const url = `${world.url}/${words(1)}/\${{ ${n > 0 && random() < 0.5 ? earlier : 'run.id'} }}`;
    return { id: `read${n}`, tool: 'http.get', args: { url }, ...pick(extras) };
  });

async function wholeRun({ admin }: Scene, name: string): Promise<string> {
  const { id, status, error } = await admin.runs.wait((await admin.runs.start(name)).id);
  if (status !== 'succeeded') throw new Error(`The run ${status}: ${JSON.stringify(error)}`);
  return id;
}

const getting = ({ admin, http, cli, python, mcp }: Scene, id: string) => ({
  HTTP: () => http(`GET /runs/${id}`),
  TypeScript: () => admin.runs.get(id),
  Python: () => python(`t.runs.get('${id}')`),
  CLI: () => cli('runs', id),
  MCP: () => mcp('run_get', { run_id: id }),
});

export async function steps(scene: Scene, sheet: Sheet): Promise<string> {
  const { admin, server, http, cli, python, chat } = scene;
  for (const count of [1, 40, 400]) {
    sheet.at(count === 1 ? '1 step' : `${count} steps`);
    // Each is new, so that no cache has seen it.
    const prepare = () => {
      const body = { name: 'chain', steps: chainOf(scene, count) } as any;
      return { body, file: server.write('chain.json', JSON.stringify(body)) };
    };
    const planning = {
      HTTP: ({ body }) => http('POST /plans', { body }),
      TypeScript: ({ body }) => admin.automations.plan(body),
      Python: ({ body }) => python(`t.automations.plan(${JSON.stringify(body)})`),
      CLI: ({ file }) => cli('plan', file),
    };
    await sheet.time('Plan', planning, { prepare, samples: 3 });
    const saving = {
      HTTP: ({ body }) => http('PUT /automations/chain', { body }),
      TypeScript: ({ body }) => admin.automations.save('chain', body),
      Python: ({ body }) => python(`t.automations.save('chain', ${JSON.stringify(body)})`),
      CLI: ({ file }) => cli('save', file),
    };
    await sheet.time('Save', saving, { prepare, samples: 3 });
    const latestEnds = async () => admin.runs.wait((await admin.runs.list({ limit: 1 })).items[0].id);
    const running = {
      TypeScript: () => wholeRun(scene, 'chain'),
      Python: () => python(`t.wait_for_run(t.runs.start('chain')['id'])`),
      CLI: () => cli('run', 'chain'),
      chat: () => chat('run', 'chain').then(latestEnds),
    };
    await sheet.time('A whole run', running, { samples: 3 });
    await sheet.time('Get the run', getting(scene, await wholeRun(scene, 'chain')));
  }
  return 'Each step is an HTTP read.';
}

export async function loops(scene: Scene, sheet: Sheet): Promise<string> {
  const { admin, world, http } = scene;
  const args = { url: `${world.url}/item/\${{ item }}` };
  for (const count of [1000, 10_000]) {
    sheet.at(`${spelt(count)} items`);
    const for_each = numbers(count).map(() => words(1));
    await admin.automations.save('reads', { name: 'reads', steps: [{ id: 'each', tool: 'http.get', args, for_each }] });
    await admin.automations.save('pays', { name: 'pays', steps: [{ id: 'each', tool: 'http.post', args, for_each }] });
    let id: string;
    await sheet.time('Reads', { TypeScript: async () => (id = await wholeRun(scene, 'reads')) }, { samples: 1 });
    await sheet.time('A page of items', { HTTP: () => http(`GET /runs/${id}/steps/each/items?cursor=${count / 2}`) });

    world.requests.length = 0;
    async function approvingAll() {
      const run_id = (await admin.runs.start('pays')).id;
      let ids: string[] = [];
      let asked = 0;
      for await (const event of admin.events.stream({ run_id, cursor: '0', type: 'approval.requested,run.*' })) {
        if (event.approval_id) ids.push(event.approval_id);
        if (event.approval_id && ++asked % 250 === 0) {
          await admin.approvals.decideMany({ ids, decision: 'approve' });
          ids = [];
        }
        if (event.type === 'run.succeeded' || event.type === 'run.failed') break;
      }
      if (world.requests.length !== count) throw new Error(`${world.requests.length} of ${count} writes were made.`);
    }
    await sheet.time('Gated writes', { TypeScript: approvingAll }, { samples: 1 });
  }
  return 'One `for_each`. Its writes are approved 250 at a time, as the event stream tells of them.';
}

export async function results(scene: Scene, sheet: Sheet): Promise<string> {
  const { admin, world } = scene;
  const large = { id: 'large', tool: 'http.get', args: { url: `${world.url}/large` }, check: 'size(result.json) > 0' };
  await admin.automations.save('large', { name: 'large', steps: [large] });
  for (const [size, bytes] of Object.entries({ '1 KB': 1e3, '500 KB': 5e5, '5 MB': 5e6 })) {
    sheet.at(size);
    const body = numbers(bytes / 100).map((n) => ({ n, text: words(30).slice(0, 70), ok: random() < 0.5 }));
    world.on('/large', () => body);
    await sheet.time('A whole run', { TypeScript: () => wholeRun(scene, 'large') }, { samples: 3 });
    await sheet.time('Get the run', getting(scene, await wholeRun(scene, 'large')), { samples: 3 });
  }
  return 'One read, whose result is a list of small objects.';
}
