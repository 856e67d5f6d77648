import * as fc from 'fast-check';
import { timestamp } from '../../core/time.ts';
import { migrate } from '../../store/migrate.ts';
import { emptyDatabase, openStore } from './stores.ts';

const COUNT = 7000;

it('pages through exactly the events of any window, although clocks differ and the log has holes', async () => {
  const database = await emptyDatabase();
  const backend = await database.connect();
  await migrate(backend);
  const store = await openStore(backend, 'acme');
  const all = Array.from({ length: COUNT }, (_, n) => n + 1)
    .filter((seq) => seq % 7 > 0)
    .map((seq) => {
      const lag = seq % 1000 === 999 ? 3000 : 0;
      return { seq, type: seq % 50 ? 'run.started' : 'token.revoked', at: timestamp(seq - lag), actor: null, data: {} };
    });
  await store.write((tx) => tx.events.add(all));

  const moment = fc.option(fc.integer({ min: 0, max: COUNT + 10 }).map(timestamp), { nil: undefined });
  const filters = fc.record({ since: moment, until: moment, type: fc.constantFrom(undefined, 'token.revoked') });
  await fc
    .assert(
      fc.property(filters, async (filter) => {
        const found: number[] = [];
        for (let page; page?.length !== 0; found.push(...page.map(({ seq }) => seq)))
          page = await store.read.events.list(filter, found.at(-1) ?? 0, 500);
        const { since = '', until = '9', type } = filter;
        const due = all.filter((event) => event.at >= since && event.at < until && event.type === (type ?? event.type));
        expect(found).toEqual(due.map(({ seq }) => seq));
      }),
      { seed: 20270104, numRuns: 40 },
    )
    .finally(() => database.remove());
});
