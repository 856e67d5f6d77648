import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';
import { preview } from '../../core/triggers/preview.ts';
import { fireSchedule } from '../../services/triggers/schedules.ts';
import { specOf } from '../../workers/temporal/schedule-spec.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { eventsOf, refusalOf } from '../waits/scene.ts';
import { workshop } from './workshop.ts';

const members = { olga: { role: 'operator' }, vera: { role: 'viewer' } };
const scene = stage(() => ({ members }));
const shop = workshop({ members });

let temporal: Client;
const connect = async () => {
  const { port } = JSON.parse(scene.server.read('.tollgate/temporal.json'));
  temporal = new Client({ connection: await Connection.connect({ address: `127.0.0.1:${port}` }) });
};
beforeAll(connect);
afterAll(() => temporal?.connection.close());

/** When the real Temporal server would ring for a schedule. */
async function rings(schedule: object, from: number, to: number): Promise<number[]> {
  const { scheduleId } = await temporal.schedule.create({
    scheduleId: randomUUID(),
    spec: specOf(schedule, from),
    action: { type: 'startWorkflow', workflowType: 'none', taskQueue: 'none' },
    state: { paused: true },
  });
  const [startTime, endTime] = [from, to].map((ms): any => ({ seconds: ms / 1000 }));
  const request = { namespace: 'default', scheduleId, startTime, endTime };
  const answer = await temporal.workflowService.listScheduleMatchingTimes(request);
  return answer.startTime.map(({ seconds }) => Number(seconds) * 1000);
}

const firedAt = async (automation: string) =>
  (await shop.events(automation)).map(({ type, data }) => (type === 'trigger.fired' ? data.scheduled_at : data.reason));

it.each([
  ['30 2 * * *', 'America/New_York', '2027-03-12'],
  ['30 1 * * *', 'America/New_York', '2027-11-05'],
  ['15 2 * * *', 'Australia/Lord_Howe', '2027-09-30'],
  ['@daily', 'America/Santiago', '2024-09-05'],
  ['0 9 13 * FRI', 'Asia/Kolkata', '2027-01-01'],
  ['0 18 L * *', 'europe/kyiv', '2027-01-01'],
  ['0 9 * * 5L', 'UTC', '2027-01-01'],
  ['0 9 * * 7#2', 'UTC', '2027-01-01'],
])('starts one run for each previewed firing of %s in %s from %s, as Temporal rings', async (cron, timezone, after) => {
  const name = `a-${randomUUID()}`;
  const previewed = preview({ cron, timezone, after, count: 5 }, 0).next.map(({ at }) => at);
  const moments = await rings({ cron, timezone }, Date.parse(after), Date.parse(previewed.at(-1)) + 1000);
  shop.at(after);
  await shop.save(name, { triggers: [{ cron, timezone, overlap: 'allow', catch_up: '10s' }] });
  for (const moment of moments) {
    shop.at(moment + 50);
    await Promise.all([1, 2].map(() => fireSchedule(shop.tenant, { automation: name, id: 'cron' })));
  }
  expect(await firedAt(name)).toEqual(previewed);
  expect((await shop.tenant.store.read.runs.list({ automation: name, limit: 10 })).items).toHaveLength(5);
});

it('follows an outage with one run, or with none if that is too late, and says what was missed', async () => {
  const ref = { automation: 'outage', id: 'cron' };
  shop.at('2027-01-01');
  await shop.save('outage', { triggers: [{ cron: '0 9 * * *', overlap: 'allow' }] });
  for (const time of ['2027-01-04T09:59:00Z', '2027-01-05T10:01:00Z']) {
    shop.at(time);
    await fireSchedule(shop.tenant, ref);
  }
  expect(await firedAt('outage')).toEqual(['missed', '2027-01-04T09:00:00.000Z', 'missed']);
  expect(await fireSchedule(shop.tenant, ref)).toBe(Date.parse('2027-01-06T09:00:00Z') - Date.now());
});

it('keeps a firing that is due when a new version is saved, and starts nothing for an owner who has left', async () => {
  const triggers = [{ every: '1h' }];
  shop.at('2027-01-01T00:30:00Z');
  await shop.save('orphan', { triggers });
  shop.at('2027-01-01T01:00:01Z');
  await shop.save('orphan', { triggers, description: 'changed' }, 'olga');
  const config = { ...shop.tenant.config, members: { olga: { role: 'viewer' } } };
  await fireSchedule({ ...shop.tenant, config }, { automation: 'orphan', id: 'every' });
  expect(await shop.events('orphan')).toMatchObject([
    { type: 'trigger.skipped', data: { reason: 'owner', run_as: 'olga' } },
  ]);
});

describe('on a running server', () => {
  const gated = (name: string, trigger: object) => ({
    name,
    inputs: { at: { type: 'string' } },
    triggers: [{ ...trigger, input: { at: '${{ trigger.scheduled_at }}' } }],
    steps: [scene.post('send', `/${name}`)],
  });
  const runsOf = (automation: string, count: number) =>
    eventually(async () => {
      const { items } = await scene.server.admin.runs.list({ automation });
      return items.length >= count && items.reverse();
    });
  const scheduleOf = async (name: string) => {
    for await (const { scheduleId } of temporal.schedule.list())
      if (scheduleId.includes(`/${name}/`)) return scheduleId;
  };

  it('skips, for all to see, while its last run is parked at a gate, and fires again after it', async () => {
    await (await scene.server.as('olga')).automations.save('parked', gated('parked', { cron: '* * * * * *' }));
    const [first] = await runsOf('parked', 1);
    expect(first).toMatchObject({ requested_by: 'olga', trigger: 'cron' });
    const skipped = await eventually(async () => (await eventsOf(scene.server, 'trigger.skipped', first.id))[0]);
    expect(skipped.data).toMatchObject({ reason: 'overlap', automation: 'parked' });
    expect((await scene.server.cli(['triggers', 'parked'])).stdout).toContain('skipped: ');
    expect(await runsOf('parked', 1)).toHaveLength(1);

    await scene.approve(await scene.server.gate(first.id));
    await runsOf('parked', 2);
    await scene.server.admin.automations.save('parked', { ...gated('parked', {}), triggers: [] });
    expect((await scene.server.admin.triggers.list({ automation: 'parked' })).items).toEqual([]);
    await eventually(async () => !(await scheduleOf('parked')));
  });

  it('overlaps if allowed, stays paused across a new version, and outlives the loss of its schedule', async () => {
    const automation = gated('busy', { every: '1s', overlap: 'allow' });
    const { admin } = scene.server;
    await admin.automations.save('busy', automation);
    await runsOf('busy', 2);
    expect(await refusalOf((await scene.server.as('vera')).triggers.pause('busy', 'every'))).toMatchObject({
      status: 403,
    });
    expect((await scene.server.cli(['trigger', 'pause', 'busy'])).stdout).toContain('paused by admin');
    await admin.automations.save('busy', { ...automation, description: 'changed' });
    expect((await admin.triggers.list({ automation: 'busy' })).items).toMatchObject([
      { paused_by: 'admin', version: 2, next: [] },
    ]);
    await eventually(async () => !(await scheduleOf('busy')));

    expect((await admin.triggers.resume('busy', 'every')).next).toHaveLength(3);
    const id = await eventually(() => scheduleOf('busy'));
    await scene.server.kill();
    await temporal.schedule.getHandle(id).delete();
    await eventually(async () => !(await scheduleOf('busy')));
    await scene.server.boot();
    // One more run is owed for the outage. The others show that Temporal rings again.
    const runs = await runsOf('busy', (await runsOf('busy', 0)).length + 3);
    await admin.triggers.pause('busy', 'every');
    const times = await Promise.all(runs.map(async (run) => (await admin.runs.get(run.id)).input.at));
    expect(new Set(times).size).toBe(runs.length);
  });
});
