import type { Platform } from './schema.ts';

/** `slack:C0123` is a channel, `slack:@U012` a person's direct messages, and `relay:` the relay. */
export type Destination = `${Platform}:${string}`;

export function splitDestination(destination: Destination): { platform: Platform; address: string } {
  const at = destination.indexOf(':');
  return { platform: destination.slice(0, at) as Platform, address: destination.slice(at + 1) };
}

/** Where a platform put a message. */
export interface Placement {
  chat: string;
  message: string;
  topic?: string;
  /** Of the text that a relay was given. Today's text may differ, after an upgrade or a new `public_url`. */
  payload_hash?: string;
}

export interface Link {
  label: string;
  url: string;
}

export type PostContent =
  | { kind: 'card'; nonce: string }
  | { kind: 'reminder' }
  | { kind: 'progress' }
  | { kind: 'note'; title: string; text: string }
  /** Part of a conversation. `under` is the person's message, or the thread that it is in. */
  | { kind: 'reply'; text: string; link?: Link; under?: Placement }
  /** Its link is made as it is sent, so that it is never stored. */
  | { kind: 'sign_in' };

/** One message in one destination. While it is stale, it means "make this match its subject now". */
export interface Post {
  /** Random, and known only to those who can see the message. It is the key to the card's whole text. */
  id: string;
  destination: Destination;
  /** The run, goal or approval whose messages stay together. */
  thread: string;
  approval_id: string | null;
  content: PostContent;
  /** Rises whenever its subject changes. */
  revision: number;
  placement: Placement | null;
}

export const threadOf = (about: { run_id?: string | null; goal_id?: string | null }, otherwise: string): string =>
  about.run_id ?? about.goal_id ?? otherwise;

export interface DestinationRef {
  tenant_id: string;
  destination: Destination;
}

export const wholeCardUrl = (public_url: string, post_id: string): string => `${public_url}/cards/${post_id}`;

export const approvalLink = (public_url: string, id: string): Link => ({
  label: 'Open the request',
  url: `${public_url}/#/approvals/${id}`,
});
