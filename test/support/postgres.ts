import { randomUUID } from 'node:crypto';
import pg from 'pg';

/** Set by `npm run test:postgres`. Every test server then uses PostgreSQL. */
export const POSTGRES_URL = process.env.TOLLGATE_TEST_POSTGRES_URL;

export async function createDatabase(): Promise<string> {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  const client = new pg.Client(POSTGRES_URL);
  await client.connect();
  await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
  return Object.assign(new URL(POSTGRES_URL), { pathname: name }).href;
}
