// Bare Express, doing one durable INSERT a request.
import Database from 'better-sqlite3';
import express from 'express';
import pg from 'pg';

const { DATABASE_URL, DATABASE_FILE } = process.env;
const TABLE = 'CREATE TABLE decisions (tool text NOT NULL, args text NOT NULL)';

async function postgres() {
  const pool = new pg.Pool({ connectionString: DATABASE_URL });
  await pool.query(TABLE);
  return (...values) => pool.query('INSERT INTO decisions VALUES ($1, $2)', values);
}

function sqlite() {
  const database = new Database(DATABASE_FILE);
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; ${TABLE}`);
  const statement = database.prepare('INSERT INTO decisions VALUES (?, ?)');
  return (...values) => statement.run(values);
}

const insert = DATABASE_URL ? await postgres() : sqlite();
const server = express()
  .post('/gate/tool-call', express.json(), async ({ body }, response) => {
    await insert(body.tool, JSON.stringify(body.args));
    response.json({ decision: 'allow' });
  })
  .listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
