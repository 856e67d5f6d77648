import { sql } from 'kysely';
import { migrate } from '../../store/migrate.ts';
import { Queries } from '../../store/transaction.ts';
import { unawaited } from '../../store/unawaited.ts';
import { emptyDatabase } from './stores.ts';

const event = (seq: number) => ({ seq, type: 'run.started', at: '', actor: null, data: {} });

it('commits nothing once an unawaited statement has failed, whatever follows it', async () => {
  const database = await emptyDatabase();
  const backend = await database.connect();
  await migrate(backend);
  const adding = (seqs: number[], after = 'SELECT 1') =>
    backend.transact(async (db) => {
      await sql`SAVEPOINT earlier`.execute(db);
      for (const seq of seqs) await new Queries(db.withPlugin(unawaited), 'acme').events.add([event(seq)]);
      if (after) await sql.raw(after).execute(db);
    });
  try {
    for (const after of ['', 'SELECT 1', 'ROLLBACK TO SAVEPOINT earlier'])
      await expect(adding([1, 1, 2], after)).rejects.toMatchObject({ message: expect.stringMatching(/unique/i) });
    await adding([3, 4], '');
    expect(await new Queries(backend.db, 'acme').events.list({}, 0, 9)).toEqual([event(3), event(4)]);
  } finally {
    await database.remove();
  }
});
