import { notFound, Refusal } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import { collectionScope } from '../../core/knowledge/bases.ts';
import { KNOWLEDGE_LIMITS } from '../../core/knowledge/schema.ts';
import type { Collection, CollectionSpec } from '../../core/knowledge/schema.ts';
import { requireCapability } from '../../core/members/roles.ts';
import type { Page } from '../../core/pages.ts';
import type { StoredCollection } from '../../store/tables/knowledge.ts';
import type { Queries } from '../../store/transaction.ts';
import type { Reader } from '../memory/search.ts';
import type { Caller, Tenant } from '../tenant.ts';

function sees({ config }: Tenant, reader: Reader, { departments }: StoredCollection): boolean {
  const member = own(config.members, reader.member);
  if (!member) return false;
  return !departments || member.role === 'admin' || departments.some((one) => member.departments?.includes(one));
}

/** For routes, which policy does not see: a member without `read` reaches documents only through the tools. */
export function browser({ config }: Tenant, caller: Caller): Reader {
  requireCapability(config, caller, 'read');
  return caller;
}

export const visibleCollections = async (tenant: Tenant, reader: Reader, from: Queries): Promise<StoredCollection[]> =>
  (await from.knowledge.collections.all()).filter((collection) => sees(tenant, reader, collection));

/** Another department's collection looks like one that does not exist. */
export async function visibleCollection(tenant: Tenant, reader: Reader, from: Queries, name: string) {
  const collection = (await visibleCollections(tenant, reader, from)).find((one) => one.name === name);
  if (!collection) throw notFound('collection', name);
  return collection;
}

const counted = (collection: StoredCollection, counts: Map<string, number>): Collection => ({
  ...collection,
  documents: counts.get(collection.name) ?? 0,
});

export async function listCollections(tenant: Tenant, reader: Reader): Promise<Page<Collection>> {
  const { read } = tenant.store;
  const counts = await read.knowledge.documents.counts();
  return {
    items: (await visibleCollections(tenant, reader, read)).map((one) => counted(one, counts)),
    next_cursor: null,
  };
}

export function saveCollection(
  tenant: Tenant,
  caller: Caller,
  name: string,
  spec: CollectionSpec,
): Promise<Collection> {
  requireCapability(tenant.config, caller, 'knowledge.write');
  const collection = { name, title: spec.title ?? name, departments: spec.departments ?? null };
  if (!sees(tenant, caller, collection))
    throw new Refusal(
      'forbidden',
      `${caller.member} is in none of these departments. Add one of theirs, or ask an admin.`,
    );
  return tenant.store.write(async (tx) => {
    const all = await tx.knowledge.collections.all();
    const before = all.find((one) => one.name === name);
    if (before && !sees(tenant, caller, before))
      throw new Refusal('conflict', `The name ${name} is taken. Use another.`);
    if (!before && all.length >= KNOWLEDGE_LIMITS.collections)
      throw new Refusal('conflict', `A tenant has up to ${KNOWLEDGE_LIMITS.collections} collections. Use folders.`);
    await tx.knowledge.collections.save(collection);
    tx.emit('kb.collection_saved', { actor: caller.member }, { collection: name, departments: collection.departments });
    return counted(collection, await tx.knowledge.documents.counts());
  });
}

export function deleteCollection(tenant: Tenant, caller: Caller, name: string): Promise<Collection> {
  requireCapability(tenant.config, caller, 'knowledge.write');
  return tenant.store.write(async (tx) => {
    const collection = counted(
      await visibleCollection(tenant, caller, tx, name),
      await tx.knowledge.documents.counts(),
    );
    await tx.memory.removeFrom(collectionScope(name));
    await tx.knowledge.collections.remove(name);
    tx.emit('kb.collection_deleted', { actor: caller.member }, { collection: name });
    return collection;
  });
}
