import { parseConfig } from '../../core/config/parse.ts';
import { allowsTool, isGuest } from '../../core/chat/authority.ts';
import { LEAD, openOffice, OPERATOR, replyTo, STRANGER } from './office.ts';
import { Slack } from './stand-ins/slack.ts';

it('lets a public demo start only harmless automations, and neither shows nor takes decisions there', async () => {
  const slack = new Slack();
  const office = await openOffice([slack], { settings: { profile: 'public_demo', allowed_users: ['*'] } });
  const command = (user: number, name: string, text?: string) => replyTo(slack.commandOf(user, name, text)());
  try {
    const gate = await office.ask({}, { name: 'writes' });
    await office.server.admin.automations.save('reads', {
      name: 'reads',
      steps: [{ id: 'a', tool: 'http.get', args: { url: office.world.url } }],
    });
    expect(await command(LEAD, 'help')).not.toMatch(/pending|rework/);
    expect(await command(LEAD, 'pending')).toContain('no command');
    expect(await command(LEAD, 'status', gate.run_id)).toContain('only the runs that you started');
    expect(await command(OPERATOR, 'run', 'writes')).toContain('uses http.post, which this channel may not');
    expect(await command(OPERATOR, 'run', 'reads')).toContain('Started');
    expect(await command(STRANGER, 'run', 'reads')).toContain('only members');
    expect(await replyTo(slack.pressOf(LEAD, { chat: 'C100' } as any, `approve:${gate.id}`)())).toContain(
      'Nothing can be decided',
    );
    expect((await office.server.admin.events.list({ type: 'chat.queued', run_id: gate.run_id })).items).toEqual([]);
  } finally {
    await office.close();
  }
});

it.each([
  [{ profile: 'operator' }, 'file.delete', true],
  [{ profile: 'trusted_team' }, 'file.delete', false],
  [{ profile: 'trusted_team' }, 'file.read', true],
  [{ profile: 'public_demo' }, 'file.read', false],
  [{ profile: 'public_demo', tools: ['*'] }, 'http.post', false],
  [{ profile: 'operator', tools: ['crm.*'] }, 'http.get', false],
])('%j allows %s: %s', (bounds: any, tool, allowed) => expect(allowsTool(bounds, tool)).toBe(allowed));

it.each([
  [[], false],
  [['*'], true],
  [['u12'], true],
  [['@SOMEONE'], true],
  [['someone'], false],
  [['U1'], false],
])('allowed_users %j admits U12, known as @Someone: %s', (list, admitted) =>
  expect(isGuest(list, 'U12', 'Someone')).toBe(admitted),
);

it.each([
  ['members: { a: { role: approver, slack: U1 }, b: { role: approver, slack: u1 } }', 'a has this account already'],
  ['members: { a: { role: approver, discord: 80351110224678912 } }', 'quotes'],
  ['members: { a: { role: approver, telegram: "@someone" } }', 'numeric'],
  ['channels: { slack: { bot_token: x } }', 'no way in'],
  ['channels: { routes: [{ to: [discord] }] }', 'discord is not set up'],
  ['channels: { routes: [{ to: [aprovers] }] }', 'Unknown member or group'],
])('refuses the config %s', (yaml, cause) => expect(() => parseConfig(yaml, {})).toThrow(cause));
