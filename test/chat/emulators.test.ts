import { createEmulator } from 'emulate';
import getPort from 'get-port';
import TelegramServer from 'telegram-test-api';
import { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { signedBySlack, SIGNING_SECRET, slackView } from './stand-ins/slack.ts';

// Stand-ins that other people wrote, as a check on our own reading of each platform.

const steps = [{ id: 'save', tool: 'file.write', args: { path: 'a.txt', text: 'approved text' } }];

it('posts, edits and threads in the emulate package’s Slack', async () => {
  const slack = await createEmulator({ service: 'slack', port: await getPort() });
  const api = async (method: string, body = {}): Promise<any> => {
    const headers = { authorization: 'Bearer xoxb-any', 'content-type': 'application/json' };
    return (await fetch(`${slack.url}/api/${method}`, { method: 'POST', headers, body: JSON.stringify(body) })).json();
  };
  const [{ team_id }, { channels }] = await Promise.all([api('auth.test'), api('conversations.list')]);
  const channel = channels[0].id;
  const server = await Server.start({
    members: { lead: { role: 'approver', slack: 'U1' } },
    channels: {
      slack: { bot_token: 'xoxb-any', signing_secret: SIGNING_SECRET, channel, api_url: `${slack.url}/api/` },
    },
  });
  try {
    const run_id = await server.run({ steps });
    const card = await eventually(async () => (await api('conversations.history', { channel })).messages[0]);
    const [{ action }] = slackView(card).buttons;
    const press = {
      type: 'block_actions',
      team: { id: team_id },
      user: { id: 'U1' },
      actions: [{ type: 'button', action_id: action, value: action, action_ts: '1' }],
    };
    await fetch(
      `${server.url}/channels/slack/interactions`,
      signedBySlack(new URLSearchParams({ payload: JSON.stringify(press) }).toString()),
    );
    expect((await server.ended(run_id)).status).toBe('succeeded');
    await eventually(async () => {
      const thread = (await api('conversations.replies', { channel, ts: card.ts })).messages.map(slackView);
      expect(thread).toMatchObject([
        { text: expect.stringContaining('Approved by lead'), buttons: [] },
        { text: expect.stringContaining('succeeded') },
      ]);
      return true;
    });
  } finally {
    await server.remove();
    await slack.close();
  }
});

it('posts, polls and edits in telegram-test-api', async () => {
  const telegram = new (TelegramServer as any)({ host: '127.0.0.1', port: await getPort(), storeTimeout: 600 });
  await telegram.start();
  const person = telegram.getClient('7:any', { userId: 42, chatId: 42 });
  const server = await Server.start({
    members: { lead: { role: 'approver', telegram: 42 } },
    channels: { telegram: { bot_token: '7:any', api_url: telegram.config.apiURL } },
  });
  try {
    const run_id = await server.run({ steps });
    const { message } = await eventually(() => telegram.storage.botMessages[0]);
    await person.sendCallback(person.makeCallbackQuery(message.reply_markup.inline_keyboard[0][0].callback_data));
    expect((await server.ended(run_id)).status).toBe('succeeded');
    expect(server.read('workspace/a.txt')).toBe('approved text');
    await eventually(() => telegram.storage.botMessages[0].message.text.includes('Approved by lead'));
  } finally {
    await server.remove();
    await telegram.stop();
  }
});
