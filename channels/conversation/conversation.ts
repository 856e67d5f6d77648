import { LRUCache } from 'lru-cache';
import { PROFILES } from '../../core/chat/authority.ts';
import { approvalCard, saying } from '../../core/chat/cards.ts';
import type { Card } from '../../core/chat/cards.ts';
import { messageOf, Refusal } from '../../core/errors.ts';
import { sha256 } from '../../core/json.ts';
import { listPending } from '../../services/approvals/inbox.ts';
import { hearInChat } from '../../services/conversations/hear.ts';
import type { ChatMessage } from '../../services/conversations/hear.ts';
import { say } from '../../services/conversations/say.ts';
import type { Tenant } from '../../services/tenant.ts';
import { answerCommand } from './commands.ts';
import { answerPress } from './presses.ts';
import type { Reply } from './presses.ts';
import { originOf, requireMember, standingOf } from './speaker.ts';
import type { Speaker, Standing } from './speaker.ts';

export const WORKING = saying('Working on it. Nothing is decided until the card says so.');

const ACKNOWLEDGE_MS = 2000;
const INBOX_CARDS = 10;
const REFUSAL_PAUSE_MS = 60_000;

/** Platforms want an answer in 3 s. Undefined if the reply takes longer than we can wait. */
export function promptly<T>(reply: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ACKNOWLEDGE_MS, undefined);
    reply.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Acts on what people do in chat, the same on every platform. A refusal is a reply. */
export class Conversation {
  /** Those who were just refused. Telling them at every message would let anyone flood a channel through the bot. */
  readonly #refused = new LRUCache<string, true>({ max: 10_000, ttl: REFUSAL_PAUSE_MS });

  constructor(readonly tenant: Tenant) {}

  /** Resolves once the message is stored. The answer comes as a post. It throws if the platform should deliver again. */
  async message(speaker: Speaker, message: ChatMessage): Promise<void> {
    if (speaker.is_foreign) return;
    const { tenant } = this;
    const origin = originOf(speaker);
    try {
      await hearInChat(tenant, standingOf(tenant, speaker).sender, origin, message);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const key = `${speaker.platform} ${speaker.user_id} ${error.type}`;
      if (!message.is_addressed || this.#refused.has(key)) return;
      this.#refused.set(key, true);
      const spot = { id: `msg_${sha256(speaker.delivery_id).slice(0, 20)}`, origin, under: message.under };
      await tenant.store.write((tx) => say(tx, spot, 'refusal', { reply: error.message }));
    }
  }

  press(speaker: Speaker, action: string, reason?: string): Promise<Reply> {
    return this.#reply(speaker, (standing) => answerPress(this.tenant, standing, action, reason));
  }

  command(speaker: Speaker, name: string, text: string): Promise<Card> {
    return this.#reply(speaker, (standing) => answerCommand(this.tenant, speaker, standing, name, text));
  }

  /** The approvals that wait for this person. */
  async inbox(speaker: Speaker): Promise<Card[]> {
    const cards = await this.#reply(speaker, async (standing) => {
      if (!PROFILES[standing.bounds.profile].commands.includes('pending'))
        return [saying('Approvals are not shown here.')];
      const { items, next_cursor } = await listPending(this.tenant, requireMember(standing), {
        mine: true,
        limit: INBOX_CARDS,
      });
      if (items.length === 0) return [saying('Nothing waits for you.')];
      const more = next_cursor ? [saying(`These are the newest ${INBOX_CARDS}. More appear as you decide them.`)] : [];
      return [...items.map((approval) => approvalCard(approval, Date.now(), this.tenant)), ...more];
    });
    return [cards].flat();
  }

  /** For trouble in talking to a platform, of which the person cannot be told. */
  readonly warn = (error: unknown): void => {
    this.tenant.log.warn(`Chat: ${this.tenant.redact(messageOf(error))}`);
  };

  async #reply<T>(speaker: Speaker, act: (standing: Standing) => T | Promise<T>): Promise<T | Card> {
    try {
      return await act(standingOf(this.tenant, speaker));
    } catch (error) {
      if (error instanceof Refusal) return saying(error.message);
      this.tenant.log.error({ err: error, platform: speaker.platform }, 'A request from chat failed');
      return saying('Tollgate could not finish this. Check the card, then try again.');
    }
  }
}
