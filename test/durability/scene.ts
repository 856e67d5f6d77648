import { Client, Connection } from '@temporalio/client';
import { everyItem } from '../../sdk/typescript/index.ts';
import type { Server } from '../support/server.ts';
import type { startWorld } from '../support/world.ts';

export type World = Awaited<ReturnType<typeof startWorld>>;
export const APPROVE = { decision: 'approve' } as const;

/** A gated write to the path `/<id>`. */
export const write = (world: World, id: string, more = {}) => ({
  id,
  tool: 'http.post',
  args: { url: `${world.url}/${id}` },
  ...more,
});

/** Starts a run of one write, and gives its approval. */
export const openGate = async (server: Server, world: World, id: string) =>
  server.gate(await server.run({ steps: [write(world, id)] }));

export async function eventsOf(server: Server, filter = {}) {
  const events = [];
  for await (const event of everyItem((cursor) => server.admin.events.list({ ...filter, cursor, limit: 500 })))
    events.push(event);
  return events;
}

export function temporalOf(server: Server): { pid: number; address: string } {
  const { pid, port } = JSON.parse(server.read('.tollgate/temporal.json'));
  return { pid, address: `127.0.0.1:${port}` };
}

export async function withTemporal<T>(server: Server, use: (client: Client) => Promise<T>): Promise<T> {
  const connection = await Connection.connect({ address: temporalOf(server).address });
  return use(new Client({ connection })).finally(() => connection.close());
}
