import { Refusal } from '../../core/errors.ts';
import { objection, recordsIn } from '../../core/imports/records.ts';
import type { FoundRecord } from '../../core/imports/records.ts';
import { RecordKind } from '../../core/imports/schema.ts';
import type {
  Import,
  ImportedRecord,
  ImportFile,
  ImportResult,
  Objection,
  RecordQuery,
} from '../../core/imports/schema.ts';
import { sha256 } from '../../core/json.ts';
import { requireAdmin } from '../../core/members/roles.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import { collectInSlices, forEachBatch } from '../../store/time-slice.ts';
import type { Queries } from '../../store/transaction.ts';
import { locateInside } from '../../tools/files/workspace.ts';
import { admitArtifact } from '../goals/admission.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';

/** A file's records and its digest are one commit, so it is taken whole and once, however often it is sent. */
export async function importFile(tenant: Tenant, caller: Caller, { name, text }: ImportFile): Promise<ImportResult> {
  requireAdmin(caller, 'import');
  const { store, config } = tenant;
  const digest = `sha256:${sha256(text)}`;
  // A repeat is not checked again, as the files that it names may have gone since.
  const records = (await store.read.imports.find(digest)) ? [] : await collectInSlices(recordsIn(text, config.tenant));
  for (const found of records) await requireContent(tenant, found);

  return store.write(async (tx) => {
    await once(tx, caller, () => Promise.resolve(digest));
    const earlier = await tx.imports.find(digest);
    if (earlier) return { ...earlier, replayed: true };
    const fresh = await unknownAmong(tx, records);
    const count = (kind: RecordKind): number => fresh.filter((found) => found.kind === kind).length;
    const added = { handoff: count('handoff'), session: count('session'), event: count('event') };
    const known = records.length - fresh.length;
    const taken: Import = { digest, name, added, known, imported_by: caller.member, imported_at: tx.at };
    await forEachBatch(fresh, (batch) => tx.imports.records.add(digest, batch));
    await tx.imports.add(taken, tx.emit('import.completed', { actor: caller.member }, { digest, added, known }));
    return { ...taken, replayed: false };
  });
}

/** A handoff's file meets the check that a goal's artifact does. */
async function requireContent(tenant: Tenant, { place, kind, record }: FoundRecord): Promise<void> {
  const { content_path: path, content_digest } = record as Record<string, string | null | undefined>;
  if (kind !== 'handoff' || !path) return;
  const objecting = (reason: Objection) => (error: unknown) => {
    throw error instanceof Refusal ? objection(reason, `${place}: ${error.message}`) : error;
  };
  await locateInside(tenant.workspace, path).catch(objecting('escaping'));
  await admitArtifact(tenant, { type: kind, path, digest: content_digest ?? undefined }).catch(objecting('corrupt'));
}

/** Leaves out what is known already, and refuses an id that stands for two things. */
async function unknownAmong({ imports }: Queries, records: FoundRecord[]): Promise<FoundRecord[]> {
  const fresh = new Set<FoundRecord>();
  for (const kind of RecordKind.options) {
    const ofKind = records.filter((found) => found.kind === kind);
    const hashes = await imports.records.hashes(
      kind,
      ofKind.map(({ id }) => id),
    );
    for (const found of ofKind) {
      const { place, id, hash } = found;
      if (!hashes.has(id)) fresh.add(found);
      else if (hashes.get(id) !== hash)
        throw objection('conflicting', `${place}: an earlier ${kind} has the id ${id}, and other content.`);
      hashes.set(id, hash);
    }
  }
  return records.filter((found) => fresh.has(found));
}

export function listImports({ store }: Tenant, caller: Caller, query: PageQuery): Promise<Page<Import>> {
  requireAdmin(caller, 'read imports');
  return store.read.imports.list(query);
}

/** For admins alone, as a session may be anyone's private talk. */
export function listImported({ store }: Tenant, caller: Caller, query: RecordQuery): Promise<Page<ImportedRecord>> {
  requireAdmin(caller, 'read imports');
  return store.read.imports.records.list(query);
}
