import { signedHeaders } from '../../core/chat/hitl.ts';
import type { Dispatch } from '../../core/chat/hitl.ts';
import type { Directory } from '../../core/members/roles.ts';
import { retryAfter } from '../../core/network.ts';
import type { Egress } from '../../tools/egress/egress.ts';
import { ToolFailure } from '../../tools/tool.ts';
import { DeliveryFailure } from '../channel.ts';
import type { Outlet } from '../channel.ts';
import { dispatchOf, noticeOf } from './dispatch.ts';

const ANSWER_MS = 30_000;

export async function sendDispatch(
  egress: Egress,
  { url, secret }: { url: string; secret: string },
  dispatch: Dispatch,
): Promise<void> {
  const body = JSON.stringify(dispatch);
  const headers = signedHeaders(secret, body, Date.now());
  const response = await egress
    .fetchFor('relay')(url, {
      method: 'POST',
      headers,
      body,
      signal: AbortSignal.timeout(ANSWER_MS),
    })
    .catch((error: unknown) => {
      // Only a change to the config can help, so people are told.
      throw error instanceof ToolFailure && error.kind === 'invalid'
        ? new DeliveryFailure('never', error.message)
        : error;
    });
  await response.body?.cancel();
  const { ok, status } = response;
  if (ok) return;
  const kind = status >= 500 || status === 408 || status === 429 ? 'later' : 'never';
  throw new DeliveryFailure(
    kind,
    `The relay answered ${status}.`,
    retryAfter(response.headers.get('retry-after'), Date.now()),
  );
}

export const relayOutlet = (
  egress: Egress,
  relay: { url: string; secret: string },
  directory: Directory,
  public_url: string,
): Outlet => ({
  async send({ post, card, approval }) {
    if (approval && approval.status !== 'pending') return null;
    const dispatch = approval
      ? dispatchOf(directory, public_url, post, approval)
      : noticeOf(post.thread, card, Date.now());
    await sendDispatch(egress, relay, dispatch);
    return { chat: '', message: post.id, payload_hash: dispatch.payload_hash };
  },
  // The protocol has no edits. A late answer is told that the gate has closed.
  edit: () => Promise.resolve(),
});
