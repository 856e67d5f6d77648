import { format } from 'node:util';
import { App, ExpressReceiver, LogLevel, SocketModeReceiver } from '@slack/bolt';
import type { BlockAction, ButtonAction, Logger, ReceiverEvent, webApi } from '@slack/bolt';
import type { Card } from '../../core/chat/cards.ts';
import type { SlackConfig } from '../../core/chat/schema.ts';
import { LIMITS } from '../../core/limits.ts';
import { interactionsPath } from '../channel.ts';
import type { Inlet } from '../channel.ts';
import { keepTrying } from '../connection.ts';
import { promptly, WORKING } from '../conversation/conversation.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { Speaker } from '../conversation/speaker.ts';
import { isMessageCallback, readMessage } from './messages.ts';
import type { MessageCallback } from './messages.ts';
import { homeView, noticeModal, REASON_FORM, reasonModal, slackMessage } from './render.ts';

export interface Slack {
  config: SlackConfig;
  client: webApi.WebClient;
  clientOptions: webApi.WebClientOptions;
}

export function slackInlet(slack: Slack, conversation: Conversation): Inlet {
  const { bot_token, app_token, signing_secret = '' } = slack.config;
  const logger = boltLogger(conversation.warn);
  const path = interactionsPath('slack');
  const receiver = app_token
    ? new SocketModeReceiver({
        appToken: app_token,
        logger,
        installerOptions: { clientOptions: { slackApiUrl: slack.config.api_url } },
      })
    : new ExpressReceiver({ signingSecret: signing_secret, endpoints: path, logger, bodyLimit: LIMITS.request_bytes });
  // With `authorize`, Bolt makes no call of its own at the start, so Slack being down cannot stop it.
  const authorize = () => Promise.resolve({ botToken: bot_token });
  listen(
    new HearingApp({ receiver, logger, authorize, clientOptions: { ...slack.clientOptions }, convoStore: false }),
    slack,
    conversation,
  );

  if (receiver instanceof ExpressReceiver) return { routes: receiver.router };
  return {
    connect: () =>
      keepTrying(
        () => receiver.start(),
        () => receiver.stop(),
        conversation.warn,
      ),
  };
}

/** Bolt acknowledges an event before its listeners run, and a crash would then lose a message. So those come here. */
class HearingApp extends App {
  hear?: (body: MessageCallback) => Promise<void>;

  override async processEvent(event: ReceiverEvent): Promise<void> {
    if (!isMessageCallback(event.body)) return super.processEvent(event);
    await this.hear?.(event.body);
    await event.ack();
  }
}

function listen(app: HearingApp, { config, client }: Slack, conversation: Conversation): void {
  let ourTeam = config.team_id;
  let ourUser: string | undefined;
  /** `teams` are the workspace's and the person's own, which differ in a channel shared with outsiders. */
  async function speakerOf(
    user_id: string,
    teams: (string | undefined)[],
    delivery_id: string,
    address = `@${user_id}`,
  ): Promise<Speaker> {
    ourTeam ??= (await client.auth.test()).team_id;
    const [workspace, own = workspace] = teams;
    return {
      platform: 'slack',
      user_id,
      address,
      delivery_id,
      is_foreign: workspace === undefined || workspace !== ourTeam || own !== ourTeam,
    };
  }
  const privately = (card: Card) =>
    ({ ...slackMessage(card), response_type: 'ephemeral', replace_original: false }) as const;
  async function showHome(speaker: Speaker, above: Card[] = []): Promise<void> {
    await client.views.publish({
      user_id: speaker.user_id,
      view: homeView([...above, ...(await conversation.inbox(speaker))]),
    });
  }

  app.hear = async (body) => {
    ourUser ??= body.authorizations?.find(({ is_bot }) => is_bot)?.user_id ?? (await client.auth.test()).user_id;
    const heard = readMessage(body, ourUser ?? '');
    if (!heard) return;
    const { user_id, teams, address, thread, message } = heard;
    const speaker = await speakerOf(user_id, teams, `${body.event.channel} ${body.event.ts}`, address);
    // Outsiders read along in a channel that is shared with another organisation.
    const is_foreign = speaker.is_foreign || body.is_ext_shared_channel === true;
    await conversation.message({ ...speaker, thread, is_foreign }, message);
  };

  app.action<BlockAction<ButtonAction>>({ type: 'block_actions' }, async ({ ack, action, body, respond }) => {
    const speaker = speakerOf(
      body.user.id,
      [body.team?.id, body.user.team_id],
      `${body.user.id} ${action.action_ts} ${action.action_id}`,
    );
    const reply = speaker.then((who) => conversation.press(who, action.value ?? action.action_id));
    const tell = async (card: Card): Promise<unknown> =>
      body.response_url ? respond(privately(card)) : showHome(await speaker, [card]);
    const prompt = await promptly(reply);
    await ack();
    if (!prompt && body.response_url) await tell(WORKING).catch(conversation.warn);
    const answer = await reply;
    await ('prompt' in answer
      ? client.views.open({ trigger_id: body.trigger_id, view: reasonModal(answer) })
      : tell(answer));
  });

  app.view(REASON_FORM, async ({ ack, body, view }) => {
    const reason = view.state.values[REASON_FORM]?.[REASON_FORM]?.value ?? '';
    const speaker = speakerOf(
      body.user.id,
      [body.team?.id, body.user.team_id],
      `${body.user.id} ${view.id} ${view.private_metadata}`,
    );
    const reply = speaker.then((who) => conversation.press(who, view.private_metadata, reason) as Promise<Card>);
    const prompt = await promptly(reply);
    await ack({ response_action: 'update', view: noticeModal(prompt ?? WORKING) });
    if (!prompt) await client.views.update({ view_id: view.id, view: noticeModal(await reply) });
  });

  app.command(/./, async ({ ack, command, respond }) => {
    const { user_id, team_id, trigger_id, channel_id, text } = command;
    const [, name = '', rest = ''] =
      /^(\S*)\s*(.*)$/s.exec(`${command.command.replace(/^\/(tollgate\S*)?/, '')} ${text}`.trim()) ?? [];
    // The bot is not in people's conversations with each other, so a run started in one is followed in a direct message.
    const speaker = speakerOf(user_id, [team_id], trigger_id, channel_id.startsWith('D') ? undefined : channel_id);
    const reply = speaker.then((who) => conversation.command(who, name || 'help', rest));
    const prompt = await promptly(reply);
    await ack(privately(prompt ?? WORKING));
    if (!prompt) await respond(privately(await reply));
  });

  app.event('app_home_opened', async ({ event, body }) => {
    if (event.tab !== 'messages') await showHome(await speakerOf(event.user, [body.team_id], body.event_id));
  });

  app.error((error) => {
    conversation.warn(error);
    return Promise.resolve();
  });
}

function boltLogger(warn: (message: string) => void): Logger {
  const ignore = (): void => undefined;
  const log = (...parts: unknown[]): void => warn(format(...parts));
  return {
    debug: ignore,
    info: ignore,
    warn: log,
    error: log,
    setLevel: ignore,
    setName: ignore,
    getLevel: () => LogLevel.WARN,
  };
}
