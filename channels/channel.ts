import type { RequestHandler } from 'express';
import type { Approval } from '../core/approvals/schema.ts';
import type { Card } from '../core/chat/cards.ts';
import type { Placement, Post } from '../core/chat/posts.ts';
import type { Conversation } from './conversation/conversation.ts';

export interface Outgoing {
  post: Post;
  /** A channel's id, or `@` and an account for direct messages. */
  address: string;
  card: Card;
  /** Set when the post is an approval's card. */
  approval?: Approval;
  /** The message that the run's thread hangs from, once there is one. */
  root?: Placement;
}

/** How a platform is spoken to. It renders and sends, once: Temporal does the retrying. */
export interface Outlet {
  send(outgoing: Outgoing): Promise<Placement | null>;
  edit(placement: Placement, card: Card): Promise<void>;
}

/** How a platform is heard: by a route that it calls, or over a connection that we keep. */
export interface Inlet {
  routes?: RequestHandler;
  /** Gives the function that hangs up. */
  connect?: () => () => Promise<void>;
}

export interface Adapter {
  outlet: Outlet;
  listen(conversation: Conversation): Inlet;
  /** Says what works, or throws what does not. It posts nothing. */
  check(): Promise<string>;
  /** Registers with the platform what can be, and gives what is left for a person to read or paste. */
  setUp(): Promise<string>;
}

/** A platform's "no". Any other error is taken for an outage, and tried again. */
export class DeliveryFailure extends Error {
  constructor(
    /** `later`: a rate limit. `gone`: the message to edit is no more. `never`: trying again cannot help. */
    readonly kind: 'later' | 'gone' | 'never',
    message: string,
    readonly retry_after_ms?: number,
  ) {
    super(message);
  }
}

export const REQUEST_MS = 10_000;

export const interactionsPath = (platform: string): string => `/channels/${platform}/interactions`;
