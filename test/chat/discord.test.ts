import { channelContract } from './contract.ts';
import { LEAD, openOffice, replyTo } from './office.ts';
import { Discord } from './stand-ins/discord.ts';

describe('Discord over HTTP', () => channelContract(new Discord()));
describe('Discord over the gateway', () => channelContract(new Discord(true)));

it('answers Discord’s ping only when it is signed, and refuses a press from another guild', async () => {
  const discord = new Discord();
  const office = await openOffice([discord]);
  try {
    expect(await (await discord.signed('{"type":1}')).json()).toEqual({ type: 1 });
    expect((await discord.signed('{"type":1}', true)).status).toBe(401);
    expect((await office.server.request('POST', '/channels/discord/interactions', { body: { type: 1 } })).status).toBe(
      401,
    );
    const card = await discord.card((await office.ask()).id);
    expect(await replyTo(discord.press(LEAD, card, 'Approve', { foreign: true }))).toContain('does not serve');
  } finally {
    await office.close();
  }
});
