import { sql } from 'kysely';
import { Memory } from '../../store/tables/memory.ts';
import { DONE, edges, LIST } from '../../test/goals/graphs.ts';
import { eventually } from '../../test/support/wait.ts';
import { clone, oneOf, settle } from './clone.ts';
import { numbers, words } from './scene.ts';
import type { Scene } from './scene.ts';

/** Real work, of which the store is then filled with copies. Lists look for that of `coder` and `cy` beneath them. */
export async function plant({ admin, server, world }: Scene) {
  const pay = { id: 'pay', tool: 'http.post', args: { url: world.url, json: { amount: 40 } } };
  const automations = {
    refund: [{ ...LIST, check: "run.requested_by != 'coder'" }],
    parks: [{ ...pay, approval: { approvers: ['cy'] } }],
    gated: [{ ...pay, approval: { approvers: ['admin', 'bo'] } }],
    carded: [pay],
    awaits: [{ id: 'ready', wait: { condition: 'ready-${{ run.id }}' } }],
    hooked: [{ id: 'paid', wait: { webhook: 'payments', key: '${{ run.id }}' } }],
  };
  for (const [name, steps] of Object.entries(automations)) await admin.automations.save(name, { name, steps } as any);
  const graph = { root: 'work', nodes: { work: { automation: 'refund' }, done: DONE }, edges: edges('work ok done') };
  await admin.orchestrations.save('errand', { name: 'errand', ...graph } as any);
  await admin.orchestrations.publish('errand');

  const coder = await server.as('coder');
  await server.ended((await coder.runs.start('refund')).id);
  await server.gate((await coder.runs.start('parks')).id);
  await coder.goals.start({ orchestration: 'errand', objective: words(9) });
  await admin.approvals.request({ title: words(3), args: {}, approval: { approvers: ['bo'] } });
  await admin.runs.start('awaits');

  const run = (await server.ended((await admin.runs.start('refund')).id)).id;
  const goal = (await admin.goals.wait((await admin.goals.start({ orchestration: 'errand', objective: words(9) })).id))
    .id;
  const approval = (await server.gate((await admin.runs.start('gated')).id)).id;
  const hooked = (await admin.runs.start('hooked')).id;
  await admin.gate.toolCall({ tool: 'Read', args: {} });
  await eventually(async () => (await admin.waits.list({ run_id: hooked })).items[0]);
  await admin.runs.cancel(hooked);
  return { run, goal, approval, hooked };
}

/** Adds so many runs, events and receipts, and a tenth as many pending approvals, goals, waits and notes. */
export async function fill(scene: Scene, planted: Awaited<ReturnType<typeof plant>>, count: number): Promise<void> {
  const backend = await scene.connect();
  const { db } = backend;
  const { id: tenant_id, event_seq, receipt_seq } = await db.selectFrom('tenants').selectAll().executeTakeFirst();
  const [all, tenth] = [count, count / 10].map((count) => ({ first: event_seq + 1, count }));
  const named = (prefix: string) => ({ id: `'${prefix}_' || n`, position: 'n' });
  const member = oneOf(7919, 'ada', 'admin', 'ada');
  const ofARun = "'run_' || (n - n % 10)";

  await clone(backend, 'runs', {
    ...{ of: `id = '${planted.run}'`, ...all },
    set: {
      ...{ ...named('run'), requested_by: member },
      automation: oneOf(104_729, 'refund', 'invoice', 'sync', 'report'),
      status: oneOf(104_729, 'succeeded', 'failed', 'succeeded', 'succeeded'),
    },
  });
  const types = ['run.started', 'step.succeeded', 'step.waiting', 'approval.requested', 'run.succeeded'];
  await clone(backend, 'events', {
    ...{ of: `run_id = '${planted.run}'`, ...all },
    set: { seq: 'n', run_id: ofARun, type: oneOf(7, ...types), body: `replace(body, '"seq":' || seq, '"seq":' || n)` },
  });
  await clone(backend, 'receipts', {
    ...{ of: 'approval_id IS NULL', first: receipt_seq + 1, count },
    set: { seq: 'n', run_id: ofARun },
  });
  await clone(backend, 'approvals', {
    ...{ of: `id = '${planted.approval}'`, ...tenth },
    set: { ...named('apr'), run_id: "'run_' || n", requested_by: member },
  });
  await clone(backend, 'goals', {
    of: `id = '${planted.goal}'`,
    ...tenth,
    set: { ...named('goal'), created_by: member },
  });
  await clone(backend, 'waits', {
    ...{ of: `run_id = '${planted.hooked}'`, ...tenth },
    set: { ...named('wait'), run_id: "'run_' || n", key: "'order-' || n" },
  });
  await sql`UPDATE tenants SET event_seq = event_seq + ${count}, receipt_seq = receipt_seq + ${count}`.execute(db);

  const facts = { title: null, origin: null, source_ids: [], created_by: 'ada', created_at: new Date().toISOString() };
  const notes = numbers(tenth.count).map((n) => ({
    id: `mem_${event_seq + n}`,
    scope: 'tenant',
    text: words(12),
    ...facts,
  }));
  while (notes.length > 0) await backend.transact((inside) => new Memory(inside, tenant_id).add(notes.splice(0, 2000)));
  await settle(backend);
  await backend.close();
}
