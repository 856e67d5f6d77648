import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import pg from 'pg';
import { POSTGRES_URL } from '../support/postgres.ts';
import { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';
import type { Acknowledged, Platform } from './stand-ins/platform.ts';

/** The number of each person's accounts. */
export const [LEAD, DEPUTY, OPERATOR, VIEWER, GUEST, STRANGER] = [1, 2, 3, 4, 5, 6];
const ROLES = { lead: 'approver', deputy: 'approver', operator: 'operator', viewer: 'viewer' };

/** A server whose members have an account on each of the platforms. */
export async function openOffice(platforms: Platform[], { settings = {}, routes = [], members = {} } = {}) {
  const world = await startWorld();
  const dead = createServer((socket) => socket.destroy());
  for (const platform of platforms) await platform.start();
  const accounts = (user: number) =>
    Object.fromEntries(platforms.map((platform) => [platform.name, platform.account(user)]));
  const channels = platforms.map((one) => [
    one.name,
    { ...one.config(), allowed_users: [one.account(GUEST)], ...settings },
  ]);
  const server = await Server.start({
    http: { allow: [world.host] },
    members: {
      ...Object.fromEntries(Object.entries(ROLES).map(([name, role], i) => [name, { role, ...accounts(i + 1) }])),
      ...members,
    },
    groups: { leads: ['lead', 'deputy'] },
    channels: { ...Object.fromEntries(channels), routes },
  });
  for (const platform of platforms) platform.tollgate = server.url;

  return {
    server,
    world,
    /** Starts a run of one write, and gives its approval. */
    async ask(step = {}, automation = {}) {
      const path = `/${randomUUID()}`;
      const write = { id: 'pay', tool: 'http.post', args: { url: world.url + path, json: { amount: 40 } }, ...step };
      const run_id = await server.run({ steps: [write], ...automation });
      return { ...(await server.gate(run_id)), calls: () => world.calls(path) };
    },
    /** Holds the lock that every write needs, from outside the server. Gives the function that lets go. */
    async stallStore() {
      if (!POSTGRES_URL) {
        const file = new Database(join(server.folder, '.tollgate/tollgate.db')).exec('BEGIN IMMEDIATE');
        return () => file.close();
      }
      const client = new pg.Client(server.env.TOLLGATE_DATABASE_URL);
      await client.connect();
      await client.query('BEGIN; SELECT id FROM tenants FOR UPDATE');
      return () => client.end();
    },
    /** An address of our own that hangs up on every request. */
    async deadUrl() {
      await once(dead.listen(0, '127.0.0.1'), 'listening');
      return `http://127.0.0.1:${(dead.address() as any).port}`;
    },
    async close() {
      dead.close();
      await server.remove();
      world.close();
      for (const platform of platforms) platform.close();
    },
  };
}

export type Office = Awaited<ReturnType<typeof openOffice>>;

export async function replyTo(delivered: Promise<Acknowledged>): Promise<string> {
  const { replies } = await delivered;
  return eventually(() => replies().find((reply) => !reply.includes('Working on it')));
}
