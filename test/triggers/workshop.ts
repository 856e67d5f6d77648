import { jest } from '@jest/globals';
import { LRUCache } from 'lru-cache';
import { parseConfig } from '../../core/config/parse.ts';
import { saveAutomation } from '../../services/automations/versions.ts';
import { followForTriggers } from '../../services/triggers/follow.ts';
import { migrate } from '../../store/migrate.ts';
import { emptyDatabase, openStore } from '../store/stores.ts';

/** The services on a real store, under a clock that the test sets. No workflow runs. */
export function workshop(settings = {}) {
  const shared = {
    tenant: undefined as any,
    at: (time: string | number) => void jest.spyOn(Date, 'now').mockReturnValue(new Date(time).getTime()),
    save: (name: string, automation: object, member = 'admin') =>
      saveAutomation(
        shared.tenant,
        { member, role: 'operator', credential: { id: 'none', created_by: null } },
        name,
        JSON.stringify({ steps: [{ id: 'w', wait: { timer: '1d' } }], ...automation }),
      ),
    async events(automation: string) {
      const items = await shared.tenant.store.read.events.list({ type: 'trigger.*' }, 0, 500);
      return items.filter(({ data }) => data.automation === automation).sort((a, b) => a.seq - b.seq);
    },
  };
  let database: Awaited<ReturnType<typeof emptyDatabase>>;
  beforeAll(async () => {
    database = await emptyDatabase();
    const backend = await database.connect();
    await migrate(backend);
    const store = await openStore(backend, 'acme');
    const { config } = parseConfig(JSON.stringify(settings), {});
    shared.tenant = { config, store, compiled: new LRUCache({ max: 10 }), redact: (text: string) => text };
    store.followers.push(followForTriggers);
  });
  afterEach(() => jest.restoreAllMocks());
  afterAll(() => database.remove());
  return shared;
}
