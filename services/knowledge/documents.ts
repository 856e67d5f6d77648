import { notFound, Refusal } from '../../core/errors.ts';
import { hashOf } from '../../core/json.ts';
import { collectionScope } from '../../core/knowledge/bases.ts';
import { formatOf } from '../../core/knowledge/formats.ts';
import type {
  DocumentQuery,
  DocumentSummary,
  FoundPassages,
  KbDocument,
  PassageSearch,
  Upload,
} from '../../core/knowledge/schema.ts';
import { displayTitle } from '../../core/knowledge/titles.ts';
import { requireCapability } from '../../core/members/roles.ts';
import { newId } from '../../core/names.ts';
import type { Page } from '../../core/pages.ts';
import { forEachBatch } from '../../store/time-slice.ts';
import type { Queries } from '../../store/transaction.ts';
import { readDocument } from '../../tools/documents/read.ts';
import { searchChunks } from '../memory/search.ts';
import type { Reader } from '../memory/search.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { visibleCollection, visibleCollections } from './collections.ts';

export type Address = Pick<KbDocument, 'collection' | 'slug'>;

// Everyone who reads events may not see this collection, so they get no slug.
const inEvents = ({ collection, slug }: Address) => ({ collection, slug_hash: hashOf(slug) });

export async function getDocument(
  tenant: Tenant,
  reader: Reader,
  { collection, slug }: Address,
  from: Queries = tenant.store.read,
): Promise<KbDocument> {
  await visibleCollection(tenant, reader, from, collection);
  const document = await from.knowledge.documents.find(collection, slug);
  if (!document) throw notFound('document', `${slug} in ${collection}`);
  return document;
}

export async function listDocuments(
  tenant: Tenant,
  reader: Reader,
  collection: string,
  query: DocumentQuery,
): Promise<Page<DocumentSummary>> {
  await visibleCollection(tenant, reader, tenant.store.read, collection);
  return tenant.store.read.knowledge.documents.list(collection, query);
}

/** A document and its passages replace the earlier ones in one commit. */
export async function saveDocument(
  tenant: Tenant,
  caller: Caller,
  { collection, slug }: Address,
  upload: Upload,
): Promise<DocumentSummary> {
  requireCapability(tenant.config, caller, 'knowledge.write');
  await visibleCollection(tenant, caller, tenant.store.read, collection);
  const format = upload.format ?? formatOf(slug) ?? 'markdown';
  const { text, titles, passages } = await readDocument(tenant.config, format, upload);
  const title = displayTitle([upload.title, ...titles], slug);
  if (passages.length === 0) {
    const remedy = format === 'pdf' ? ' A scanned page needs text recognition first.' : '';
    throw new Refusal('invalid', `${slug} has no text to quote.${remedy}`);
  }
  const scope = collectionScope(collection);
  return tenant.store.write(async (tx) => {
    await visibleCollection(tenant, caller, tx, collection);
    const { member } = caller;
    const summary = { collection, slug, title, format, characters: text.length, updated_by: member, updated_at: tx.at };
    const facts = { scope, title, origin: slug, source_ids: [], created_by: member, created_at: tx.at };
    await tx.knowledge.documents.save({ ...summary, text });
    await tx.memory.removeFrom(scope, slug);
    await forEachBatch(passages, (batch) =>
      tx.memory.add(batch.map((passage) => ({ id: newId('psg', tx.now), text: passage, ...facts }))),
    );
    tx.emit('kb.document_saved', { actor: member }, inEvents(summary));
    return summary;
  });
}

export function deleteDocument(tenant: Tenant, caller: Caller, address: Address): Promise<DocumentSummary> {
  requireCapability(tenant.config, caller, 'knowledge.write');
  return tenant.store.write(async (tx) => {
    const { text, ...summary } = await getDocument(tenant, caller, address, tx);
    await tx.memory.removeFrom(collectionScope(address.collection), address.slug);
    await tx.knowledge.documents.remove(address.collection, address.slug);
    tx.emit('kb.document_deleted', { actor: caller.member }, inEvents(address));
    return summary;
  });
}

export async function searchPassages(tenant: Tenant, reader: Reader, search: PassageSearch): Promise<FoundPassages> {
  const visible = (await visibleCollections(tenant, reader, tenant.store.read)).map(({ name }) => name);
  const unknown = search.collections?.find((name) => !visible.includes(name));
  if (unknown) throw notFound('collection', unknown);
  const scopes = [...new Set(search.collections ?? visible)].map(collectionScope);
  const { items, mode } = await searchChunks(tenant, scopes, search.query, search.limit, reader.spend_origin);
  const passages = items.map(({ scope, origin, title, text }) => ({
    collection: scope.slice(collectionScope('').length),
    slug: origin ?? '',
    title: title ?? '',
    text,
  }));
  return { items: passages, mode };
}
