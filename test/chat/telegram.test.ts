import { eventually } from '../support/wait.ts';
import { channelContract } from './contract.ts';
import { DEPUTY, LEAD, openOffice, OPERATOR, replyTo, STRANGER } from './office.ts';
import type { Office } from './office.ts';
import { Telegram } from './stand-ins/telegram.ts';

describe('Telegram by webhook', () => channelContract(new Telegram()));
describe('Telegram by polling', () => channelContract(new Telegram(true)));

describe('Telegram alone', () => {
  const telegram = new Telegram();
  let office: Office;
  beforeAll(
    async () => (office = await openOffice([telegram], { settings: { topics: true, allowed_users: ['@user6'] } })),
  );
  afterAll(() => office.close());

  it('gives each run a topic for its card and its result', async () => {
    const gate = await office.ask();
    const card = await telegram.card(gate.id);
    await telegram.press(LEAD, card, 'Approve');
    await eventually(() =>
      telegram.messages.find(({ under, text }) => under === card.under && text.includes('succeeded')),
    );
    expect([telegram.topics, card.under]).toEqual([[gate.run_id], '9001']);
  });

  it('shows the result of a run that reads notes to its owner alone, and not to the group', async () => {
    const { server } = office;
    const operator = await server.as('operator');
    await operator.memory.add({ text: 'The salary is 91000' });
    const automation = { steps: [{ id: 'notes', tool: 'memory.list' }], output: '${{ steps.notes.items[0].text }}' };
    const { id } = await server.ended(await server.run(automation, {}, operator));
    const status = (chat: string) => replyTo(telegram.say(OPERATOR, `/status ${id}`, { chat })());
    expect(await status(telegram.directChat(OPERATOR))).toContain('91000');
    const inGroup = await status(telegram.channel);
    expect(inGroup).toContain('succeeded');
    expect(inGroup).not.toContain('91000');
  });

  it('takes a reason only from the person who was asked, even after a restart', async () => {
    const gate = await office.ask({ approval: { rework: 'pay' } });
    const prompt = await telegram.askForRework(LEAD, await telegram.card(gate.id));
    await telegram.say(DEPUTY, 'not mine to answer', { repliesTo: prompt })();
    expect((await office.server.admin.approvals.get(gate.id)).status).toBe('pending');
    await office.server.kill('SIGTERM');
    await office.server.boot();
    expect(await replyTo(telegram.say(LEAD, 'shorter', { repliesTo: prompt })())).toContain(
      'sent back by lead: shorter',
    );
  });

  it('admits a guest by @name in any letter case', async () => {
    expect(await replyTo(telegram.say(STRANGER, '/start', { chat: telegram.directChat(STRANGER) })())).toContain(
      '/help',
    );
  });

  it('follows a group to its new id', async () => {
    telegram.moved.set(telegram.channel, -100_777);
    expect((await telegram.card((await office.ask()).id)).chat).toBe('-100777');
  });
});
