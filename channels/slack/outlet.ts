import { webApi } from '@slack/bolt';
import type { Card } from '../../core/chat/cards.ts';
import { DeliveryFailure } from '../channel.ts';
import type { Outlet } from '../channel.ts';
import { slackMessage } from './render.ts';

const PASSING = [
  'internal_error',
  'fatal_error',
  'service_unavailable',
  'request_timeout',
  'ratelimited',
  'rate_limited',
  'team_added_to_org',
];
const GONE = ['message_not_found', 'cant_update_message', 'edit_window_closed'];

function explain(error: unknown): never {
  if (error instanceof webApi.WebAPIRateLimitedError)
    throw new DeliveryFailure('later', 'Slack asks us to slow down.', error.retryAfter * 1000);
  if (!(error instanceof webApi.WebAPIPlatformError) || PASSING.includes(error.data.error)) throw error;
  throw new DeliveryFailure(GONE.includes(error.data.error) ? 'gone' : 'never', `Slack answered ${error.data.error}.`);
}

export const slackOutlet = (client: webApi.WebClient): Outlet => ({
  async send({ address, card, root }) {
    const message = { ...slackMessage(card), unfurl_links: false, unfurl_media: false };
    // A run's later cards join its thread, and also show in the channel, where people will see them.
    const place = root
      ? { channel: root.chat, thread_ts: root.message, reply_broadcast: asksForSomething(card) as true }
      : { channel: address.replace(/^@/, '') };
    const { channel = place.channel, ts = '' } = await client.chat.postMessage({ ...message, ...place }).catch(explain);
    return { chat: channel, message: ts };
  },

  async edit({ chat, message }, card) {
    const { mrkdwn, ...content } = slackMessage(card);
    await client.chat
      .update({ ...content, channel: chat, ts: message, parse: 'none', link_names: false })
      .catch(explain);
  },
});

const asksForSomething = ({ buttons = [] }: Card): boolean => buttons.length > 0;
