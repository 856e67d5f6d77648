import { isCancellation, isConfirmation } from '../../core/conversations/intent.ts';
import { boundsOf, isMemoryTool, mayConverseWith, requireAuthor } from '../../core/conversations/reach.ts';
import type { Seat } from '../../core/conversations/reach.ts';
import { OVER_THE_API } from '../../core/conversations/schema.ts';
import type { ConversationState } from '../../core/conversations/schema.ts';
import { automationOf } from '../../core/drafts/automation.ts';
import { answered, begun } from '../../core/drafts/dialogue.ts';
import { presentDraft } from '../../core/drafts/preview.ts';
import { isOpen } from '../../core/drafts/schema.ts';
import type { Draft, DraftQuery, DraftState } from '../../core/drafts/schema.ts';
import { notFound, Refusal } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { requireCapability } from '../../core/members/roles.ts';
import { newId } from '../../core/names.ts';
import type { Page } from '../../core/pages.ts';
import { milliseconds, timestamp } from '../../core/time.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';
import { requireModel } from '../agents/errands.ts';
import { sayIn } from '../conversations/say.ts';
import { maySee } from '../members/access.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { saveAsNew } from './save.ts';

const expiry = ({ config }: Tenant, now: number): string =>
  timestamp(now + milliseconds(config.conversations.answer_within));

/** Its timer may not have fired yet. */
export const aged = (draft: DraftState, now: number): DraftState =>
  isOpen(draft) && now >= Date.parse(draft.expires_at) ? { ...draft, status: 'expired', question: null } : draft;

/** Every reader can see an automation's runs, so it gets no way into its owner's private memory. */
async function toolsFor({ config, tools }: Tenant, seat: Seat): Promise<string[]> {
  const allowed = (await tools.list()).tools.filter((tool) => mayConverseWith(config, seat, tool));
  const names = allowed.map(({ name }) => name).filter((name) => !isMemoryTool(name) && !name.includes('*'));
  if (names.length <= LIMITS.agent_tools) return names;
  throw new Refusal(
    'too_large',
    `${names.length} tools are open here, and one agent takes ${LIMITS.agent_tools}. Use /plan.`,
  );
}

async function findDraft(tenant: Tenant, caller: Caller, id: string, from: Queries): Promise<DraftState> {
  const draft = await from.drafts.find(id);
  if (!draft || !maySee(tenant, caller, draft)) throw notFound('draft', id);
  return aged(draft, Date.now());
}

function requireOpenTo({ member }: Caller, draft: DraftState): DraftState {
  const { id, status, requested_by } = draft;
  if (member !== requested_by)
    throw new Refusal('forbidden', `Only ${requested_by}, who started it, may do this to ${id}.`);
  if (status === 'expired') throw new Refusal('gone', 'The draft has expired. Start a new one.');
  if (!isOpen(draft)) throw new Refusal('conflict', `The draft is ${status} already.`, { current_status: status });
  return draft;
}

async function change(tx: Transaction, draft: DraftState, actor: string | null): Promise<string> {
  const { id, status, automation } = draft;
  await tx.drafts.save(draft);
  tx.emit(`draft.${isOpen(draft) ? 'answered' : status}`, { actor }, { draft_id: id, status, automation });
  if (!isOpen(draft)) tx.send({ kind: 'wake', workflow: 'conversation', id });
  return id;
}

export const getDraft = async (tenant: Tenant, caller: Caller, id: string): Promise<Draft> =>
  presentDraft(await findDraft(tenant, caller, id, tenant.store.read), Date.now());

export async function listDrafts({ config, store }: Tenant, caller: Caller, query: DraftQuery): Promise<Page<Draft>> {
  requireCapability(config, caller, 'read');
  const [page, now] = [await store.read.drafts.pending(query), Date.now()];
  return { ...page, items: page.items.map((draft) => presentDraft(aged(draft, now), now)).filter(isOpen) };
}

export async function startDraft(
  tenant: Tenant,
  caller: Caller,
  { text, task }: { text: string; task?: string },
  conversation?: ConversationState,
): Promise<Draft> {
  const { config, store } = tenant;
  const seat = { requested_by: caller.member, origin: conversation?.origin ?? OVER_THE_API };
  requireAuthor(config, caller, seat.origin);
  requireModel(config, config.conversations.model, 'An automation made from a description');
  const tools = await toolsFor(tenant, seat);
  const id = await store.write((tx) =>
    once(tx, caller, async () => {
      const blank: DraftState = {
        id: newId('drf', tx.now),
        status: 'collecting',
        ...seat,
        conversation_id: conversation?.id ?? null,
        goal: null,
        schedule: null,
        question: null,
        automation: null,
        tools,
        profile: boundsOf(config, seat.origin).profile,
        timezone: own(config.members, caller.member)?.timezone ?? null,
        created_at: tx.at,
        updated_at: tx.at,
        expires_at: expiry(tenant, tx.now),
      };
      const draft = begun(blank, text, task);
      const facts = { draft_id: draft.id, status: draft.status, platform: seat.origin.platform };
      await tx.drafts.add(draft, tx.emit('draft.started', { actor: caller.member }, facts));
      tx.send({ kind: 'start', workflow: 'conversation', id: draft.id });
      return draft.id;
    }),
  );
  return getDraft(tenant, caller, id);
}

/** A "yes" that was sent before the preview was made confirms nothing. */
export async function answerDraft(
  tenant: Tenant,
  caller: Caller,
  id: string,
  text: string,
  sent_at = timestamp(Date.now()),
): Promise<Draft> {
  const { status, updated_at } = await getDraft(tenant, caller, id);
  if (isCancellation(text) || (status === 'preview_ready' && /^no[.!]?$/i.test(text)))
    return cancelDraft(tenant, caller, id);
  if (status !== 'collecting' && isConfirmation(text) && sent_at >= updated_at) return confirmDraft(tenant, caller, id);
  await tenant.store.write((tx) =>
    once(tx, caller, async () => {
      const draft = requireOpenTo(caller, await findDraft(tenant, caller, id, tx));
      const next = isConfirmation(text) ? draft : { ...answered(draft, text), updated_at: tx.at };
      return change(tx, { ...next, expires_at: expiry(tenant, tx.now) }, caller.member);
    }),
  );
  return getDraft(tenant, caller, id);
}

export async function cancelDraft(tenant: Tenant, caller: Caller, id: string): Promise<Draft> {
  await tenant.store.write(async (tx) => {
    const draft = await findDraft(tenant, caller, id, tx);
    if (draft.status === 'cancelled') return;
    requireOpenTo(caller.role === 'admin' ? { ...caller, member: draft.requested_by } : caller, draft);
    await change(tx, { ...draft, status: 'cancelled', question: null }, caller.member);
  });
  return getDraft(tenant, caller, id);
}

/** Confirming again changes nothing. */
export async function confirmDraft(tenant: Tenant, caller: Caller, id: string): Promise<Draft> {
  const shown = await findDraft(tenant, caller, id, tenant.store.read);
  requireAuthor(tenant.config, caller, shown.origin);
  if (shown.status === 'applied') return getDraft(tenant, caller, id);
  if (requireOpenTo(caller, shown).status !== 'preview_ready')
    throw new Refusal('conflict', `The draft is not ready. ${shown.question ?? ''}`, { current_status: shown.status });

  // The bounds may have narrowed since the preview. They never widen it.
  const allowed = await toolsFor(tenant, shown);
  const draft = { ...shown, tools: shown.tools.filter((tool) => allowed.includes(tool)) };
  const definition = automationOf(draft, tenant.config.conversations.model);
  await saveAsNew(tenant, caller, definition, draft.origin, async (tx) => {
    const latest = await findDraft(tenant, caller, id, tx);
    if (latest.status === 'applied') return false;
    if (requireOpenTo(caller, latest).updated_at !== shown.updated_at)
      throw new Refusal('conflict', 'The draft has changed. Read its preview again.');
    await change(tx, { ...draft, status: 'applied', automation: definition.name }, caller.member);
    return true;
  });
  return getDraft(tenant, caller, id);
}

/** Expires a draft whose time has come. Gives the time until then. */
export function ageDraft({ store }: Tenant, id: string): Promise<number | null> {
  return store.write(async (tx) => {
    const stored = await tx.drafts.find(id);
    if (!stored || !isOpen(stored)) return null;
    const draft = aged(stored, tx.now);
    if (isOpen(draft)) return Date.parse(draft.expires_at) - tx.now;
    await change(tx, draft, null);
    await sayIn(tx, draft.conversation_id, `expired ${id}`, { reply: presentDraft(draft, tx.now).message });
    return null;
  });
}
