// Preloaded into a server with --import. Kills it just before or just after the commit of the first transaction that
// stores a value matching CRASH_PATTERN. It wraps the database drivers, so the product needs no hook for tests.
import { isMainThread } from 'node:worker_threads';

const pattern = new RegExp(process.env.CRASH_PATTERN);
const doomed = new WeakSet();

function isFatal(connection, sql, values) {
  if (values.flat().some((value) => typeof value === 'string' && pattern.test(value))) doomed.add(connection);
  return sql === 'commit' && doomed.has(connection);
}

function crash(moment) {
  if (moment === process.env.CRASH_MOMENT) process.kill(process.pid, 'SIGKILL');
}

if (isMainThread) {
  const { default: Database } = await import('better-sqlite3');
  const statement = Object.getPrototypeOf(new Database(':memory:').prepare('SELECT 1'));
  const { run } = statement;
  statement.run = function (...values) {
    if (!isFatal(this.database, this.source, values)) return run.apply(this, values);
    crash('before');
    run.apply(this, values);
    crash('after');
  };

  const { Client } = (await import('pg')).default;
  const { query } = Client.prototype;
  Client.prototype.query = function (sql, ...rest) {
    if (!isFatal(this, sql, rest)) return query.call(this, sql, ...rest);
    crash('before');
    return query.call(this, sql, ...rest).then(() => crash('after'));
  };
}
