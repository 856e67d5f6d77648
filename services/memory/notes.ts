import { parseShape } from '../../core/documents/shape.ts';
import { notFound, Refusal } from '../../core/errors.ts';
import { Consolidation, MEMORY_LIMITS, NewNote } from '../../core/memory/schema.ts';
import type { Note, NoteQuery } from '../../core/memory/schema.ts';
import { requireRemovable, writableScope } from '../../core/memory/scopes.ts';
import { newId } from '../../core/names.ts';
import type { Page } from '../../core/pages.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { scopesFor } from './search.ts';
import type { Reader } from './search.ts';

/** A note out of the reader's scopes looks like one that does not exist. */
async function readable(tenant: Tenant, from: Queries, reader: Reader, ids: string[]): Promise<[Note, ...Note[]]> {
  const found = await from.memory.find(scopesFor(tenant, reader), ids);
  return ids.map((id) => {
    const note = found.find((one) => one.id === id);
    if (!note) throw notFound('note', id);
    return note;
  }) as [Note, ...Note[]];
}

export const getNote = async (tenant: Tenant, reader: Reader, id: string): Promise<Note> =>
  (await readable(tenant, tenant.store.read, reader, [id]))[0];

export const listNotes = (tenant: Tenant, reader: Reader, query: NoteQuery): Promise<Page<Note>> =>
  tenant.store.read.memory.list(scopesFor(tenant, reader, query.scope ? [query.scope] : undefined), query);

async function insert(tx: Transaction, member: string, scope: string, given: NewNote, source_ids: string[]) {
  const { text, title = null, origin = null } = given;
  const id = newId('mem', tx.now);
  const note: Note = { id, scope, title, text, origin, source_ids, created_by: member, created_at: tx.at };
  await tx.memory.add([note]);
  tx.emit(source_ids.length > 0 ? 'memory.consolidated' : 'memory.stored', { actor: member }, { note_id: id, scope });
  return note;
}

/** `addNote`, as part of a larger transaction. */
export async function addNoteIn(tenant: Tenant, tx: Transaction, by: Reader, given: NewNote): Promise<Note> {
  const note = parseShape('The note', NewNote, given);
  const scope = writableScope(tenant.config, by.member, note.scope);
  if (!scopesFor(tenant, by).includes(scope))
    throw new Refusal('forbidden', `${by.member} lacks "read", so this route keeps only private notes for them.`);
  return insert(tx, by.member, scope, note, []);
}

async function consolidateIn(tenant: Tenant, tx: Transaction, by: Reader, given: Consolidation): Promise<Note> {
  const summary = parseShape('The summary', Consolidation, given);
  const ids = [...new Set(summary.source_ids)];
  const sources = await readable(tenant, tx, by, ids);
  if (sources.some(({ scope }) => scope !== sources[0].scope))
    throw new Refusal('invalid', 'These notes have different scopes. A summary keeps one, so consolidate each apart.');
  const scope = writableScope(tenant.config, by.member, sources[0].scope);
  for (const source of sources) requireRemovable(tenant.config, by.member, source);
  await tx.memory.remove(ids);
  const behind = [...ids, ...sources.flatMap(({ source_ids }) => source_ids)].slice(0, MEMORY_LIMITS.ancestors);
  return insert(tx, by.member, scope, summary, behind);
}

const writeOnce = (tenant: Tenant, caller: Caller, work: (tx: Transaction) => Promise<Note>): Promise<Note> =>
  tenant.store.write(async (tx) => {
    const id = await once(tx, caller, async () => (await work(tx)).id);
    return (await readable(tenant, tx, caller, [id]))[0];
  });

export const addNote = (tenant: Tenant, caller: Caller, note: NewNote): Promise<Note> =>
  writeOnce(tenant, caller, (tx) => addNoteIn(tenant, tx, caller, note));

/** Replaces notes of one scope with their summary: all of it, or nothing. */
export const consolidate = (tenant: Tenant, caller: Caller, summary: Consolidation): Promise<Note> =>
  writeOnce(tenant, caller, (tx) => consolidateIn(tenant, tx, caller, summary));

export const forgetNote = (tenant: Tenant, by: Reader, id: string): Promise<Note> =>
  tenant.store.write(async (tx) => {
    const [note] = await readable(tenant, tx, by, [id]);
    requireRemovable(tenant.config, by.member, note);
    await tx.memory.remove([id]);
    tx.emit('memory.forgotten', { actor: by.member }, { note_id: id, scope: note.scope });
    return note;
  });
