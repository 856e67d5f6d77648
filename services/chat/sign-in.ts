import { soleReaderOf } from '../../core/chat/authority.ts';
import { saying } from '../../core/chat/cards.ts';
import type { Card } from '../../core/chat/cards.ts';
import type { Destination } from '../../core/chat/posts.ts';
import { requireCapability } from '../../core/members/roles.ts';
import { newId } from '../../core/names.ts';
import { SESSION_LIMITS } from '../../core/sessions/schema.ts';
import { once } from '../once.ts';
import { createSignInLink } from '../sessions/links.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { post } from './board.ts';

/** `direct` is the direct chat of the account that asked. */
export async function sendSignInLink({ config, store }: Tenant, caller: Caller, direct: Destination): Promise<void> {
  requireCapability(config, caller, 'read');
  await store.write((tx) =>
    once(tx, caller, async () => {
      const id = newId('msg', tx.now);
      await post(tx, { key: `sign-in ${id}`, thread: id, content: { kind: 'sign_in' } }, [direct]);
      return id;
    }),
  );
}

/** The link is for whoever holds the account at the moment of sending, and so can go to nobody else. */
export async function signInCard(tenant: Tenant, direct: Destination): Promise<{ card: Card } | undefined> {
  const holder = soleReaderOf(tenant.config, direct);
  if (!holder || holder.role === 'agent') return undefined;
  const { url } = await createSignInLink(tenant, holder);
  const text = `This link signs you in as ${holder.member}. It works once, within ${SESSION_LIMITS.link_minutes} minutes. Do not pass it on.`;
  return { card: { ...saying(text), link: { label: 'Sign in', url } } };
}
