import { createPublicKey, verify } from 'node:crypto';
import {
  Client,
  GatewayDispatchEvents,
  GatewayIntentBits,
  InteractionResponseType as Answer,
  InteractionType,
  MessageFlags,
  Routes,
} from 'discord.js';
import type {
  APIInteraction,
  APIInteractionResponse,
  APIPingInteraction,
  GatewayMessageCreateDispatchData,
  REST,
} from 'discord.js';
import express from 'express';
import { saying } from '../../core/chat/cards.ts';
import type { DiscordConfig } from '../../core/chat/schema.ts';
import { converses } from '../../core/conversations/reach.ts';
import { interactionsPath } from '../channel.ts';
import type { Inlet } from '../channel.ts';
import { keepTrying } from '../connection.ts';
import { promptly, WORKING } from '../conversation/conversation.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { Reply } from '../conversation/presses.ts';
import type { Speaker } from '../conversation/speaker.ts';
import { bytesOf, rawBody } from '../raw-body.ts';
import { readMessage } from './messages.ts';
import { discordMessage, reasonModal } from './render.ts';

type Respond = (response: APIInteractionResponse) => unknown;

/** Interactions come over HTTP or over the gateway, never both. Messages come only over the gateway. */
export function discordInlet(config: DiscordConfig, rest: REST, conversation: Conversation): Inlet {
  async function interact(interaction: APIInteraction, respond: Respond): Promise<unknown> {
    if (interaction.type === InteractionType.Ping) return respond({ type: Answer.Pong });
    const reply = replyTo(interaction, config, conversation);
    const prompt = await promptly(reply);
    if (prompt && 'prompt' in prompt) return respond({ type: Answer.Modal, data: reasonModal(prompt) });
    // Only the confirmation of a rejection is private and has buttons. Its answer takes its place.
    const replaces =
      interaction.type === InteractionType.MessageComponent &&
      ((interaction.message.flags ?? 0) & MessageFlags.Ephemeral) !== 0;
    const data = discordMessage(prompt ?? WORKING);
    await respond(
      replaces
        ? { type: Answer.UpdateMessage, data }
        : { type: Answer.ChannelMessageWithSource, data: { ...data, flags: MessageFlags.Ephemeral } },
    );
    if (prompt) return;
    const late = await reply;
    const body = discordMessage('prompt' in late ? saying('Press the button again.') : late);
    return rest.patch(Routes.webhookMessage(config.application_id, interaction.token), { body, auth: false });
  }
  const handle = (interaction: APIInteraction, respond: Respond): void =>
    void interact(interaction, respond).catch(conversation.warn);
  if (!config.public_key) return overGateway(config, rest, handle, conversation);
  const gateway = converses(conversation.tenant.config, 'discord') && overGateway(config, rest, handle, conversation);
  return { ...overHttp(config.public_key, handle), ...gateway };
}

function replyTo(
  interaction: Exclude<APIInteraction, APIPingInteraction>,
  config: DiscordConfig,
  conversation: Conversation,
): Promise<Reply> {
  const { id, guild_id, channel, member, user = member?.user } = interaction;
  const user_id = user?.id ?? '';
  const address = guild_id === undefined || !channel ? `@${user_id}` : channel.id;
  const speaker: Speaker = {
    platform: 'discord',
    user_id,
    address,
    delivery_id: id,
    is_foreign: guild_id !== undefined && guild_id !== config.guild_id,
  };
  if (interaction.type === InteractionType.MessageComponent)
    return conversation.press(speaker, interaction.data.custom_id);
  if (interaction.type === InteractionType.ModalSubmit) {
    const [field] = interaction.data.components.flatMap((row): unknown[] =>
      'component' in row ? [row.component] : 'components' in row ? row.components : [],
    );
    return conversation.press(
      speaker,
      interaction.data.custom_id,
      (field as { value?: string } | undefined)?.value ?? '',
    );
  }
  const { name, options = [] } = interaction.data as { name: string; options?: { value: string }[] };
  return conversation.command(speaker, name, options.map(({ value }) => value).join(' '));
}

function overHttp(public_key: string, handle: (interaction: APIInteraction, respond: Respond) => void): Inlet {
  const key = createPublicKey({
    format: 'jwk',
    key: { kty: 'OKP', crv: 'Ed25519', x: Buffer.from(public_key, 'hex').toString('base64url') },
  });
  const path = interactionsPath('discord');
  const routes = express.Router().post(path, rawBody(), (request, response) => {
    const body = bytesOf(request);
    const signed = Buffer.concat([Buffer.from(request.get('x-signature-timestamp') ?? ''), body]);
    // Discord sends bad signatures on purpose, and drops an endpoint that accepts one.
    if (!verify(null, signed, key, Buffer.from(request.get('x-signature-ed25519') ?? '', 'hex')))
      response.status(401).end();
    else handle(JSON.parse(body.toString()) as APIInteraction, (answer) => response.json(answer));
  });
  return { routes };
}

function overGateway(
  config: DiscordConfig,
  rest: REST,
  handle: (interaction: APIInteraction, respond: Respond) => void,
  conversation: Conversation,
): Inlet {
  const { warn } = conversation;
  const { GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;
  const intents = [GuildMessages, DirectMessages, ...(config.message_content ? [MessageContent] : [])];
  let client: Client | undefined;
  // Once connected, the client resumes by itself. One whose login failed cannot be used again.
  function logIn(): Promise<string> {
    client = new Client({ intents, rest: { api: config.api_url } }).on('error', warn).on('shardError', warn);
    client.ws.on(GatewayDispatchEvents.InteractionCreate, (interaction: APIInteraction) => {
      handle(interaction, (body) =>
        rest.post(Routes.interactionCallback(interaction.id, interaction.token), { body, auth: false }),
      );
    });
    client.ws.on(GatewayDispatchEvents.MessageCreate, (message: GatewayMessageCreateDispatchData) => {
      const heard = readMessage(message, config, client?.user?.id ?? config.application_id);
      if (heard) void conversation.message(heard.speaker, heard.message).catch(warn);
    });
    return client.login(config.bot_token);
  }
  return { connect: () => keepTrying(logIn, () => client?.destroy(), warn) };
}
