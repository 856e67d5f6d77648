import { eventually } from '../../test/support/wait.ts';
import { timeTheGate } from './crowds.ts';
import { fill, plant } from './fill.ts';
import { ADA, SECRET, spelt, words } from './scene.ts';
import type { Scene } from './scene.ts';
import type { Sheet } from './sheet.ts';

type Planted = Awaited<ReturnType<typeof plant>>;

async function lists({ admin, http, cli, python, chat, mcp }: Scene, sheet: Sheet, { run, goal }: Planted) {
  for (const [feature, path, method, ...command] of [
    ['List runs', '/runs', 'runs.list', 'runs'],
    ['List the inbox', '/approvals/pending', 'approvals.pending', 'pending'],
    ['List goals', '/goals', 'goals.list', 'goals'],
    ['List waits', '/waits', 'waits.list', 'waits', '--status', 'all'],
    ['List events', '/events', 'events.list'],
    ['List receipts', '/receipts', 'receipts.list'],
  ]) {
    const [group, name] = method.split('.');
    await sheet.time(feature, {
      HTTP: () => http(`GET ${path}`),
      TypeScript: () => admin[group][name](),
      Python: () => python(`t.${method}()`),
      ...(command.length > 0 && { CLI: () => cli(...command) }),
    });
  }
  await sheet.time('List runs', { chat: () => chat('status') });
  await sheet.time('List the inbox', { chat: () => chat('pending') });
  await sheet.time('Get a run', { HTTP: () => http(`GET /runs/${run}`), MCP: () => mcp('run_get', { run_id: run }) });
  await sheet.time('Get a goal', {
    HTTP: () => http(`GET /goals/${goal}`),
    MCP: () => mcp('goal_get', { goal_id: goal }),
  });
  await sheet.time('A run’s events', {
    CLI: () => cli('events', '--run', run),
    'event stream': () => admin.runs.wait(run),
  });

  // Each finds a few rows at most, which lie beneath all the copies.
  for (const line of [
    'coder /runs',
    'coder /runs?status=succeeded',
    'coder /runs?automation=refund',
    'bo /runs?automation=refund&status=failed',
    'bo /runs?status=waiting&limit=1',
    `admin /runs?goal_id=${goal}&status=succeeded`,
    'coder /approvals/pending',
    'cy /approvals/pending?mine=true',
    'admin /approvals/pending?source=external',
    'coder /goals',
    'admin /goals?orchestration=errand&status=failed',
    'coder /waits',
    'admin /waits?status=waiting',
    'admin /waits?kind=condition&limit=1',
    'admin /events?type=token.*',
    'admin /events?type=token.created,run.paused',
    `admin /events?run_id=${run}&type=run.started`,
    'admin /events?since=2999-01-01',
    'admin /events?since=2000-01-01&type=run.paused',
    `admin /receipts?run_id=${run}`,
    'admin /receipts?order=newest',
    'coder /memory/notes',
  ]) {
    const [member, path] = line.split(' ');
    const label = `\`${path.replace(/=(run|goal)_\w+/, '=…')}\` as ${member}`;
    await sheet.time(label, { HTTP: () => http(`GET ${path}`, { member }) }, { samples: 5 });
  }
}

async function changes(scene: Scene, sheet: Sheet) {
  const { admin, server, slack, http, cli, python, mcp } = scene;
  const starting = {
    HTTP: () => http('POST /automations/refund/runs', { body: {} }),
    TypeScript: () => admin.runs.start('refund'),
    Python: () => python("t.runs.start('refund')"),
    CLI: () => cli('run', 'refund', '--detach'),
  };
  await sheet.time('Start a run', starting, { samples: 5 });

  async function ask(way: string) {
    const { id } = await server.gate((await admin.runs.start(way === 'chat' ? 'carded' : 'gated')).id);
    return { id, card: way === 'chat' && (await slack.card(id)) };
  }
  const deciding = {
    HTTP: ({ id }) => http(`POST /approvals/${id}/decision`, { body: { decision: 'approve' } }),
    TypeScript: ({ id }) => admin.approvals.decide(id, { decision: 'approve' }),
    Python: ({ id }) => python(`t.approvals.decide('${id}', 'approve')`),
    CLI: ({ id }) => cli('approve', id),
    chat: ({ id, card }) => slack.press(ADA, card, 'Approve').then(() => slack.card(id, /approved by/i)),
  };
  await sheet.time('Decide', deciding, { prepare: ask, samples: 5 });
  await timeTheGate(scene, sheet);

  const goal = () => ({ orchestration: 'errand', objective: words(9) });
  const pursuing = {
    HTTP: () => http('POST /goals', { body: goal() }),
    Python: () => python(`t.goals.start(**${JSON.stringify(goal())})`),
    CLI: () => cli('goal', 'start', 'errand', words(9)),
    MCP: () => mcp('goal_start', { ...goal(), idempotency_key: words(9) }),
  };
  await sheet.time('Start a goal', pursuing, { samples: 3 });
  const wholeGoal = async () => admin.goals.wait((await admin.goals.start(goal())).id);
  await sheet.time('A whole goal', { TypeScript: wholeGoal }, { samples: 3 });

  const waitOf = (automation: string) => async () => {
    const run_id = (await admin.runs.start(automation)).id;
    return eventually(async () => (await admin.waits.list({ run_id })).items[0]);
  };
  const resolving = {
    HTTP: ({ id }) => http(`POST /waits/${id}/resolve`, { body: {} }),
    TypeScript: ({ id }) => admin.waits.resolve(id),
    Python: ({ id }) => python(`t.waits.resolve('${id}')`),
    CLI: ({ id }) => cli('resolve', id),
    MCP: ({ id }) => mcp('wait_resolve', { wait_id: id, idempotency_key: id }),
  };
  await sheet.time('Resolve a wait', resolving, { prepare: waitOf('awaits'), samples: 3 });
  const deliver = ({ key }) =>
    http('POST /webhooks/payments', { token: SECRET, body: { order: key, note: words(20) } });
  await sheet.time('Wake a wait', { webhook: deliver }, { prepare: waitOf('hooked'), samples: 5 });

  await sheet.time('Search memory', {
    HTTP: () => http('POST /memory/search', { body: { query: words(4) } }),
    TypeScript: () => admin.memory.search({ query: words(4) }),
    Python: () => python(`t.memory.search('${words(4)}')`),
    CLI: () => cli('memory', 'search', words(4)),
  });
}

export async function history(scene: Scene, sheet: Sheet): Promise<string> {
  const { server } = scene;
  const planted = await plant(scene);
  let filled = 0;
  for (const count of [1000, Number(process.env.ROWS ?? 1_000_000)]) {
    sheet.at(`${spelt(count)} rows`);
    await server.kill('SIGTERM');
    await fill(scene, planted, count - filled);
    filled = count;
    await sheet.time('Start the server', { CLI: () => server.boot() }, { samples: 1 });
    await lists(scene, sheet, planted);
    await changes(scene, sheet);
  }
  return [
    'The store has so many finished runs, events and receipts, and a tenth as many pending approvals, goals, waits and',
    'notes. All but the notes are copies, made in SQL, that have no workflows. What is decided or resolved is real work.',
  ].join(' ');
}
