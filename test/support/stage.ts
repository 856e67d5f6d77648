import { Server } from './server.ts';
import { eventually } from './wait.ts';
import { startWorld } from './world.ts';

type World = Awaited<ReturnType<typeof startWorld>>;

/** One server and one outside service for a whole test file, with short ways to write steps that call the service. */
export function stage(
  config: (world: World) => object | Promise<object> = () => ({}),
  options?: Parameters<typeof Server.start>[1],
) {
  const shared = {
    server: undefined as Server,
    world: undefined as World,
    get: (id: string, path: string, more = {}) => ({
      id,
      tool: 'http.get',
      args: { url: shared.world.url + path },
      ...more,
    }),
    post: (id: string, path: string, json: unknown = {}, more = {}) => ({
      id,
      tool: 'http.post',
      args: { url: shared.world.url + path, json },
      ...more,
    }),
    /** Runs an automation that asks nobody, to its end. */
    finish: async (automation: object, input = {}) => shared.server.ended(await shared.server.run(automation, input)),
    approve: (approval: { id: string }, more = {}) =>
      shared.server.admin.approvals.decide(approval.id, { decision: 'approve', ...more }),
    reject: (approval: { id: string }, reason?: string) =>
      shared.server.admin.approvals.decide(approval.id, { decision: 'reject', reason }),
    receipts: async (run_id: string) =>
      (await shared.server.admin.receipts.list({ run_id })).items.sort((a, b) => a.seq - b.seq),
    /** The bodies that a path has received. */
    sent: (path: string) => shared.world.calls(path).map(({ json }) => json),
    /** Makes a path answer with each status in turn, and then with 200. */
    answer(path: string, ...statuses: number[]) {
      shared.world.on(path, (_, response) => ({ status: (response.statusCode = statuses.shift() ?? 200) }));
    },
    /** Holds a path's answers back until the function that this gives is called. */
    hold(path: string): () => void {
      let release: () => void;
      const released = new Promise<void>((resolve) => (release = resolve));
      shared.world.on(path, () => released.then(() => ({ held: true })));
      return release;
    },
    stepReaches: (run_id: string, step_id: string, status: string) =>
      eventually(async () =>
        (await shared.server.admin.runs.get(run_id)).steps.find(
          (step) => step.id === step_id && step.status === status,
        ),
      ),
  };
  beforeAll(async () => {
    shared.world = await startWorld();
    const settings = { http: { allow: [shared.world.host] }, ...(await config(shared.world)) };
    shared.server = await Server.start(settings, options);
  });
  afterAll(async () => {
    shared.world.close();
    await shared.server?.remove();
  });
  return shared;
}

export const statuses = (run: { steps: { id: string; status: string }[] }) =>
  Object.fromEntries(run.steps.map(({ id, status }) => [id, status]));
