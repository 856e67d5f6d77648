import { ButtonStyle, ComponentType, TextInputStyle } from 'discord.js';
import type {
  APIButtonComponentWithCustomId,
  APIModalInteractionResponseCallbackData,
  RESTPostAPIChannelMessageJSONBody,
} from 'discord.js';
import { COLOURS, inRows } from '../../core/chat/cards.ts';
import type { Button, Card } from '../../core/chat/cards.ts';
import { CUT_NOTE, fitCard } from '../../core/chat/fit.ts';
import type { Room } from '../../core/chat/fit.ts';
import type { Question } from '../conversation/presses.ts';

const ROOM: Room = {
  title: 256,
  block: 3900,
  total: 5200,
  escape: (character) => ('\\*_~`|<>#-[]:@'.includes(character) ? `\\${character}` : character),
  // A code block has no escapes. Its text is JSON, in which this is the same character.
  escapeCode: (character) => (character === '`' ? '\\u0060' : character),
};

const BUTTONS_IN_A_ROW = 5;

const STYLES = {
  default: ButtonStyle.Secondary,
  primary: ButtonStyle.Success,
  destructive: ButtonStyle.Danger,
} as const;

const button = ({ action, label, style }: Button): APIButtonComponentWithCustomId => ({
  type: ComponentType.Button,
  custom_id: action,
  label,
  style: STYLES[style],
});

export type DiscordMessage = Required<
  Pick<RESTPostAPIChannelMessageJSONBody, 'content' | 'embeds' | 'components' | 'allowed_mentions'>
>;

/** The author's words fill one embed, and what Tollgate vouches for another. An edit must repeat `allowed_mentions`. */
export function discordMessage(card: Card): DiscordMessage {
  const { title, body, fields, facts, code, buttons, mentions, cut, whole, link } = fitCard(card, ROOM);
  const color = COLOURS[card.tone];
  const grid = (list: typeof fields) =>
    list.map(({ label, value }) => ({ name: label, value, inline: value.length < 40 }));
  const way = whole?.url ? `[See it whole](${whole.url}).` : whole ? `See it whole with \`${whole.command}\`.` : '';
  const vouched = {
    title: code?.label,
    description: code && `\`\`\`json\n${code.text}\n\`\`\``,
    fields: [
      ...(cut ? [{ name: CUT_NOTE, value: way || CUT_NOTE }] : []),
      ...grid(facts),
      // Discord fetches no preview for a link inside an embed.
      ...(link ? [{ name: 'Control panel', value: `[${link.label}](${link.url})` }] : []),
    ],
  };
  return {
    content: mentions.map(({ account }) => `<@${account}>`).join(' '),
    embeds: [
      { title, description: body, fields: grid(fields), color },
      ...(code || vouched.fields.length > 0 ? [{ ...vouched, color }] : []),
    ],
    components: inRows(buttons.map(button), BUTTONS_IN_A_ROW).map((components) => ({
      type: ComponentType.ActionRow,
      components,
    })),
    allowed_mentions: { parse: [], ...(mentions.length > 0 && { users: mentions.map(({ account }) => account) }) },
  };
}

export const reasonModal = ({ prompt, action }: Question): APIModalInteractionResponseCallbackData => ({
  custom_id: action,
  title: prompt.title,
  components: [
    {
      type: ComponentType.Label,
      label: prompt.label,
      component: {
        type: ComponentType.TextInput,
        custom_id: 'reason',
        style: TextInputStyle.Paragraph,
        required: true,
        max_length: 4000,
      },
    },
  ],
});
