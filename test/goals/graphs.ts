import { randomUUID } from 'node:crypto';
import type { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';

export const LIST = { id: 'look', tool: 'file.list' };
export const DONE = { terminal: 'complete' };

/** Edges as `from transition to`, each with an optional object of further keys. */
export const edges = (...written: (string | [string, object])[]) =>
  written.map((edge) => {
    const [text, more] = typeof edge === 'string' ? [edge] : edge;
    const [from, transition, to] = text.split(' ');
    return { from, transition, to, ...more };
  });

/** Publishes a graph whose first node is its root. A node that is no wait and no terminal is saved as an automation. */
export async function publish(
  { admin }: Server,
  nodes: Record<string, any>,
  edges: object[],
  more = {},
): Promise<string> {
  const name = `o-${randomUUID().slice(0, 8)}`;
  const saved = await Promise.all(
    Object.entries(nodes).map(async ([id, node]) => {
      if (node.wait ?? node.terminal) return [id, node];
      await admin.automations.save(`${name}-${id}`, { name: `${name}-${id}`, steps: [LIST], ...node });
      return [id, { automation: `${name}-${id}` }];
    }),
  );
  await admin.orchestrations.save(name, {
    name,
    root: saved[0][0],
    nodes: Object.fromEntries(saved),
    edges,
    ...more,
  } as any);
  await admin.orchestrations.publish(name);
  return name;
}

export function goalsOn(server: () => Server) {
  const until = (id: string, ...statuses: any[]) =>
    server().admin.goals.wait(id, { until: statuses, signal: AbortSignal.timeout(60_000) });
  return {
    until,
    async start(nodes: Record<string, any>, edges: object[], { input = {}, as = 'admin', ...more }: any = {}) {
      const orchestration = await publish(server(), nodes, edges, more);
      return (await (await server().as(as)).goals.start({ orchestration, objective: 'Get it done', input })).id;
    },
    asked: (goal_id: string, source?: string) =>
      eventually(async () => (await server().admin.approvals.pending({ goal_id, source })).items[0]),
  };
}
