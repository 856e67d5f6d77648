import { join } from 'node:path';
import Database from 'better-sqlite3';
import * as fc from 'fast-check';
import pg from 'pg';
import { secretsInEnvironment } from '../../core/config/secrets.ts';
import { createLog } from '../../workers/telemetry/log.ts';
import { hideInLogs } from '../../workers/telemetry/secrets.ts';
import { activityInterceptor } from '../../workers/telemetry/temporal.ts';
import { withTemporal } from '../durability/scene.ts';
import { POSTGRES_URL } from '../support/postgres.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

describe('a line', () => {
  const lines: string[] = [];
  const log = createLog(['api'], { write: (line) => void lines.push(line) });

  it('stays JSON, and hides a secret whatever characters it has and wherever it stands', async () => {
    const secrets = fc.string({ unit: fc.constantFrom(...'ab"\\\n/$&é😀'), minLength: 8 }).map((text) => `<${text}>`);
    const isHidden = (secret: string) => {
      hideInLogs([secret]);
      log.warn({ err: new Error(secret, { cause: new Error(secret) }), deep: [{ secret }] }, `It said ${secret}.`);
      const { err, deep, msg } = JSON.parse(lines.at(-1));
      expect([err.message, err.cause.message, deep[0].secret]).toEqual(['[hidden]', '[hidden]', '[hidden]']);
      expect([msg, err.stack.includes('<' + secret[1] + secret[2] + secret[3])]).toEqual(['It said [hidden].', false]);
    };
    await fc.assert(fc.property(secrets, isHidden), { seed: 1, numRuns: 50 });
  });

  it.each([
    ['a URL’s password', () => Promise.reject(new Error('No route to postgres://app:PLANT@db/app'))],
    ['a member’s token', () => Promise.reject(new Error(`Refused tg_${'PLANT'.repeat(8)}`))],
    ['a bearer token', () => Promise.reject(new Error(`Sent Bearer ${'PLANT'.repeat(8)}`))],
    ['a library’s copy of a request', () => Promise.reject(Object.assign(new Error('No'), { body: 'PLANT' }))],
    ['text that is not JSON', () => JSON.parse('PLANT')],
    ['the middle of broken JSON', () => JSON.parse(`{"${'x'.repeat(50)}": PLANT, "${'x'.repeat(50)}": 1}`)],
    [
      'a value that PostgreSQL quotes',
      () => Promise.reject(new Error('invalid input syntax for type bigint: "PLANT"')),
    ],
  ])('leaves out %s', async (_, fail) => {
    await Promise.resolve()
      .then(fail)
      .catch((err) => log.error({ err }, `It failed: ${err.message}`));
    expect(JSON.parse(lines.at(-1))).toMatchObject({ level: 'error', role: 'api', err: { stack: expect.any(String) } });
    expect(lines.at(-1)).not.toContain('PLANT');
  });

  it('knows the secrets of the environment, as written and as meant', () => {
    const environment = {
      TOLLGATE_DATABASE_URL: 'postgres://app:p%40ssw0rd!@db/app?sslpassword=for-the-key&sslmode=verify-full',
      TEMPORAL_API_KEY: 'the-temporal-key',
      OTEL_EXPORTER_OTLP_HEADERS: 'a=first-header,b=second%20header',
      TOLLGATE_SIGNING_KEY_FILE: '/run/secrets/key.pem',
    };
    expect([...new Set(secretsInEnvironment(environment))]).toEqual([
      ...['p%40ssw0rd!', 'p@ssw0rd!', 'for-the-key', 'the-temporal-key', 'first-header', 'second header'],
    ]);
  });
});

it('tells Temporal nothing of a sealed tenant’s failure, and leaves its cause for the log', async () => {
  const tenants = new Map([['ten_1', { store: { sealing: {}, tenant_name: 'acme' } }]]);
  const context = { info: { activityType: 'advance' }, cancellationSignal: new AbortController().signal };
  const { inbound, outbound } = activityInterceptor({ tenants } as any)(context as any);
  const fault = new Error('PLANT', { cause: 'PLANT' });
  const failure: any = await inbound
    .execute({ args: [{ tenant_id: 'ten_1' }], headers: {} }, () => Promise.reject(fault))
    .catch((error) => error);
  expect([failure.message, failure.stack, failure.cause]).toEqual([
    expect.stringContaining('is sealed'),
    failure.message,
    undefined,
  ]);
  expect(outbound.getLogAttributes({}, (fields) => fields)).toEqual({ tenant: 'acme', fault });
});

describe('a server at debug level', () => {
  const [ARGUMENT, HEADER, WEBHOOK, PASSWORD] = ['argument', 'header', 'webhook', 'password'].map(
    (kind) => `planted-${kind}-0123456789abcdef`,
  );
  const on = stage(
    ({ host }) => ({
      members: { ada: { role: 'approver' } },
      http: { allow: [host], headers: { [host]: { authorization: 'Bearer ${PARTNER}' } } },
      webhooks: { orders: { scheme: 'bearer', secret: WEBHOOK } },
      functions: { team: { module: './tools.mjs' } },
      tools: [{ match: 'team.*', effect: 'read' }],
    }),
    {
      env: { TOLLGATE_LOG_LEVEL: 'debug', PARTNER: HEADER, PGPASSWORD: PASSWORD },
      prepare: (server) =>
        server.write(
          'tools.mjs',
          `import { defineTool } from '${process.cwd()}/dist/sdk/typescript/index.js';
          import { z } from '${process.cwd()}/node_modules/zod/index.js';
          export const crash = defineTool({
            description: 'Leaves an error for nobody to handle',
            input: z.looseObject({}),
            run: (args) => void setTimeout(() => { throw Object.assign(new Error(process.env.PARTNER), { args }); }),
          });`,
        ),
    },
  );
  const logged = () =>
    on.server.process.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));

  /** Makes the store refuse a kind of change, with an error that quotes `text`, and on PostgreSQL the row too. */
  async function breakStore(change: string, text: string): Promise<void> {
    if (!POSTGRES_URL) {
      const trigger = `CREATE TRIGGER ${change.split(' ')[0]}_fails BEFORE ${change} BEGIN SELECT RAISE(ABORT, '${text}'); END`;
      return void new Database(join(on.server.folder, '.tollgate/tollgate.db')).exec(trigger).close();
    }
    const client = new pg.Client(on.server.env.TOLLGATE_DATABASE_URL);
    await client.connect();
    await client.query(`CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
      AS $$ BEGIN RAISE '${text}' USING DETAIL = concat(NEW, OLD); END $$;
      CREATE TRIGGER broken BEFORE ${change} FOR EACH ROW EXECUTE FUNCTION refuse()`);
    await client.end();
  }

  it('writes only JSON lines, and gives neither them nor Temporal a secret or an argument', async () => {
    const { server, world } = on;
    const secrets = [HEADER, WEBHOOK, PASSWORD, server.token, await server.tokenOf('ada')];

    await server.request('GET', `/runs/${ARGUMENT}?q=${ARGUMENT}`, { token: `${server.token}-mistyped` });
    await server.request('POST', '/approvals', { body: `{"title": ${ARGUMENT}` });
    await server.request('POST', '/webhooks/orders', { token: WEBHOOK, body: { note: ARGUMENT } });
    world.on('/echo', (request, response) => void response.writeHead(400).end(JSON.stringify(request)));
    expect((await on.finish({ steps: [on.get('a', `/echo?q=${ARGUMENT}`)] })).status).toBe('failed');

    const callback = { url: `${world.url}/callback` };
    const told = await server.request('POST', '/approvals', { body: { title: 'Pay', args: { ARGUMENT }, callback } });
    for (const change of ['INSERT ON approvals', 'DELETE ON callbacks'])
      await breakStore(change, `Broken by ${secrets.join(' ')}`);
    const asked = await server.request('POST', '/approvals', { body: { title: 'Pay', args: { note: ARGUMENT } } });
    expect(asked.status).toBe(500);
    const stuck = await server.run({ steps: [on.post('a', '/pay', { note: ARGUMENT })] });
    const activity = await eventually(() => logged().find(({ workflow }) => workflow === stuck));
    const fault = { tenant: 'local/default/default', err: { message: `Broken by${' [hidden]'.repeat(5)}` } };
    expect(activity).toMatchObject({ ...fault, level: 'warn', role: 'api,worker,channels', activity: 'advance' });
    expect(logged().find(({ level }) => level === 'error')).toMatchObject({ ...fault, route: '/approvals' });
    expect(logged()).toContainEqual(expect.objectContaining({ level: 'debug', route: '/runs/{id}', status: 401 }));

    await on.approve(told.json);
    const kept = await withTemporal(server, ({ workflow }) =>
      eventually(async () => (await workflow.getHandle(told.json.id).describe()).raw.pendingActivities[0].lastFailure),
    );
    expect(kept).toMatchObject({ ...fault.err, cause: null });

    await server.run({ steps: [{ id: 'a', tool: 'team.crash', args: { note: ARGUMENT } }] });
    await eventually(() => server.process.stderr.includes('Uncaught exception: Error: [hidden]'));
    await server.kill('SIGTERM');
    const output = server.process.stdout + server.process.stderr + JSON.stringify(kept);
    for (const secret of [...secrets, ARGUMENT]) expect(output).not.toContain(secret);
  });
});
