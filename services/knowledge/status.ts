import { messageOf } from '../../core/errors.ts';
import { BUILT_IN, toolsOfBase } from '../../core/knowledge/bases.ts';
import type { KnowledgeStatus } from '../../core/knowledge/schema.ts';
import { requireCapability } from '../../core/members/roles.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { searchBase, freeRead } from './bases.ts';

const PROBE = 'status';
const PROBE_MS = 10_000;

/** Really searches each knowledge base, since a list of tools may be remembered from before an outage. */
export async function knowledgeStatus(tenant: Tenant, caller: Caller): Promise<KnowledgeStatus> {
  requireCapability(tenant.config, caller, 'read');
  const signal = AbortSignal.timeout(PROBE_MS);
  const reach = (attempt: Promise<unknown>) =>
    attempt.then(
      () => ({ reachable: true }),
      (error: unknown) => ({ reachable: false, error: tenant.redact(messageOf(error)) }),
    );
  const probe = async (name: string): Promise<void> => {
    await searchBase(tenant, caller, name, { question: PROBE }, signal);
    await freeRead(tenant, toolsOfBase(tenant.config, name).fetch);
  };
  const names = [BUILT_IN, ...Object.keys(tenant.config.knowledge.servers)];
  const bases = await Promise.all(names.map(async (name) => ({ name, ...(await reach(probe(name))) })));
  const { semantic } = tenant;
  const embeddings = semantic
    ? { model: semantic.model, ...(await reach(semantic.probe(signal))), is_indexing: semantic.isIndexing }
    : null;
  return { ok: bases.every(({ reachable }) => reachable) && embeddings?.reachable !== false, bases, embeddings };
}
