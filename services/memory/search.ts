import { Refusal } from '../../core/errors.ts';
import { can } from '../../core/members/roles.ts';
import { fuse } from '../../core/memory/ranking.ts';
import { MEMORY_LIMITS } from '../../core/memory/schema.ts';
import type { FoundNotes, Note, NoteSearch, SearchMode } from '../../core/memory/schema.ts';
import { scopesOf } from '../../core/memory/scopes.ts';
import { termsOf } from '../../core/memory/terms.ts';
import type { SpendOrigin } from '../budgets/metered-calls.ts';
import type { Caller, Tenant } from '../tenant.ts';

/** A confined reader has only their private scope. The embedding of a query is charged to `spend_origin`. */
export type Reader = Pick<Caller, 'member'> & { is_confined?: boolean; spend_origin?: SpendOrigin };

/** For routes, which policy does not see: a member without `read` reaches shared notes only through the tools. */
export const direct = ({ config }: Tenant, caller: Caller): Caller & Reader => ({
  ...caller,
  is_confined: !can(config, caller.member, 'read'),
});

export const scopesFor = ({ config }: Tenant, { member, is_confined }: Reader, only?: string[]): string[] =>
  scopesOf(config, member, only).filter((scope) => !is_confined || scope === `member:${member}`);

/** The one search, over notes or passages. Whoever calls it has worked out the scopes. */
export async function searchChunks(
  tenant: Pick<Tenant, 'store' | 'semantic'>,
  scopes: string[],
  query: string,
  limit = 10,
  origin?: SpendOrigin,
): Promise<{ items: Note[]; mode: SearchMode }> {
  if (tenant.store.sealing?.search.mode === 'disabled')
    throw new Refusal('conflict', 'Search is off, because sealing.search is disabled. List or get instead.');
  if (scopes.length === 0) return { items: [], mode: 'keyword' };
  const { memory } = tenant.store.read;
  const terms = [...new Set(termsOf(query))].slice(0, MEMORY_LIMITS.query_terms);
  const [byKeywords, byMeaning] = await Promise.all([
    memory.rankByKeywords(scopes, terms),
    tenant.semantic?.nearest(scopes, query, origin),
  ]);
  const best = fuse([byKeywords, byMeaning ?? []]).slice(0, limit);
  return { items: await memory.at(scopes, best), mode: byMeaning ? 'hybrid' : 'keyword' };
}

export async function searchMemory(tenant: Tenant, reader: Reader, search: NoteSearch): Promise<FoundNotes> {
  const scopes_queried = scopesFor(tenant, reader, search.scopes);
  const found = await searchChunks(tenant, scopes_queried, search.query, search.limit, reader.spend_origin);
  return { ...found, scopes_queried };
}

/**
 * A search, for a governance receipt. `hidden_by_scope` counts all notes outside the scopes queried, whatever they
 * say: a count of those that match would let a member test, word by word, what others have written.
 */
export async function recall(
  tenant: Tenant,
  reader: Reader,
  search: NoteSearch,
): Promise<FoundNotes & { hidden_by_scope: number }> {
  const found = await searchMemory(tenant, reader, search).catch((error: unknown): FoundNotes => {
    // A conversation goes on without memory if sealing rules the search out.
    if (!(error instanceof Refusal)) throw error;
    if (error.type === 'too_large') tenant.log.warn(error.message);
    return { items: [], scopes_queried: [], mode: 'keyword' };
  });
  return { ...found, hidden_by_scope: await tenant.store.read.memory.countNotesOutside(found.scopes_queried) };
}
