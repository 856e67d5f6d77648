import { Unavailable } from '../../core/errors.ts';
import { InFlightCallRegistry } from '../../services/calls/registry.ts';
import { outcomeStoreFailures } from '../../services/calls/store-outcome.ts';
import { migrate } from '../../store/migrate.ts';
import { openSqlite } from '../../store/sqlite.ts';
import { openStore } from '../store/stores.ts';

/** Makes one successful write, and stores its outcome with a writer that throws what `getError` returns. */
async function storeWithErrors(getError: (outcome: any, attempt: number) => Error | undefined) {
  const backend = openSqlite(':memory:');
  await migrate(backend);
  const store = await openStore(backend, 'acme');
  const [logged, counted, stored] = [[], [], []];
  const log: any = { warn: (fields) => logged.push(fields), error: (fields) => logged.push(fields) };
  const countFailure = ({ kind }: any) => counted.push(kind);
  outcomeStoreFailures.subscribe(countFailure);
  const calls = new InFlightCallRegistry(store, log);
  const call = calls.register({ owner_id: 'run_1', effect: 'write', timeout: '1m', invoke: async () => 'paid' });
  call.start();
  let attempt = 0;
  await calls.detach(call, async (_tx, outcome) => {
    const error = getError(outcome, ++attempt);
    if (error) throw error;
    stored.push(outcome);
  });
  outcomeStoreFailures.unsubscribe(countFailure);
  await backend.close();
  return { logged, counted, stored, call_id: call.claim.id, is_abandoned: calls.isAbandoned(call.claim) };
}

it('retries through an outage for longer than it retries any other error', async () => {
  const { stored, counted } = await storeWithErrors((_, attempt) =>
    attempt < 5 ? new Unavailable('down') : undefined,
  );
  expect(stored).toMatchObject([{ result: 'paid' }]);
  expect(counted).toEqual(Array(4).fill('transient'));
});

it('stores only the effect of a result that fails three times, and logs the ids', async () => {
  const { stored, counted, logged, call_id } = await storeWithErrors(({ result }) => result && new Error('too big'));
  expect(stored).toMatchObject([{ failure: { kind: 'invalid', effect: 'applied' } }]);
  expect(counted).toEqual(Array(3).fill('permanent'));
  expect(logged).toMatchObject([1, 2, 3].map((attempt) => ({ call_id, owner_id: 'run_1', attempt })));
});

it('gives up if nothing can be stored, so that the call is found to be lost', async () => {
  const { counted, is_abandoned } = await storeWithErrors(() => new Error('broken'));
  expect([counted.length, is_abandoned]).toEqual([6, true]);
});
