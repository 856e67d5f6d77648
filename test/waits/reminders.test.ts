import { DEPUTY, LEAD, openOffice, OPERATOR } from '../chat/office.ts';
import type { Office } from '../chat/office.ts';
import { Slack } from '../chat/stand-ins/slack.ts';
import { eventually } from '../support/wait.ts';
import { eventsOf, waitOf } from './scene.ts';

const slack = new Slack();
let office: Office;
beforeAll(async () => {
  office = await openOffice([slack]);
});
afterAll(() => office?.close());

const notesOn = (id: string) =>
  slack.messages.filter(({ text }) => text.includes(id) && text.includes('still waiting'));

it('tells those it escalates to, once, and goes on waiting', async () => {
  const wait = { condition: 'signed', timeout: '200ms', on_timeout: 'escalate', escalate_to: ['deputy'] };
  const run_id = await office.server.run({ steps: [{ id: 'w', wait }] });
  const { id } = await waitOf(office.server, run_id);
  expect((await eventually(() => notesOn(id)[0])).chat).toBe(slack.directChat(DEPUTY));
  expect(await office.server.admin.waits.get(id)).toMatchObject({ status: 'waiting', due_at: null });
  await office.server.admin.waits.resolve(id);
  expect((await office.server.ended(run_id)).status).toBe('succeeded');
  expect(await eventsOf(office.server, 'wait.escalated', run_id)).toHaveLength(1);
});

it('reminds its requester again and again', async () => {
  const steps = [{ id: 'w', wait: { condition: 'signed', timeout: '1s', on_timeout: 'remind' } }];
  const run_id = await office.server.run({ steps }, {}, await office.server.as('operator'));
  const { id } = await waitOf(office.server, run_id);
  expect((await eventually(() => notesOn(id)[1])).chat).toBe(slack.directChat(OPERATOR));
  await office.server.admin.runs.cancel(run_id);
});

it('offers a button for each named decision', async () => {
  const steps = [{ id: 'w', wait: { approval: { decisions: ['ship_now', 'hold'] } } }];
  const run_id = await office.server.run({ steps, output: '${{ steps.w.decision }}' });
  await slack.press(LEAD, await slack.card((await office.server.gate(run_id)).id), 'Ship now');
  expect((await office.server.ended(run_id)).output).toBe('ship_now');
});
