import { messageOf, notFound, Refusal } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import { basesBound, BUILT_IN, toolsOfBase } from '../../core/knowledge/bases.ts';
import { evidenceIn, shortlist } from '../../core/knowledge/evidence.ts';
import type { Evidence, Fetched } from '../../core/knowledge/evidence.ts';
import { needOf } from '../../core/knowledge/question.ts';
import { refusal, replyFrom } from '../../core/knowledge/replies.ts';
import { chooseByRules } from '../../core/knowledge/rules.ts';
import { KNOWLEDGE_LIMITS, Question } from '../../core/knowledge/schema.ts';
import type { GroundedReply } from '../../core/knowledge/schema.ts';
import { can, requireCapability } from '../../core/members/roles.ts';
import { collectInSlices } from '../../store/time-slice.ts';
import type { Reader } from '../memory/search.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { searchBase } from './bases.ts';
import { chooseByModel } from './choose.ts';
import { visibleCollection } from './collections.ts';

async function choose(
  tenant: Tenant,
  question: string,
  documents: Fetched[],
  signal: AbortSignal,
): Promise<Evidence[]> {
  const { models, knowledge } = tenant.config;
  const model = knowledge.model === undefined ? undefined : own(models, knowledge.model);
  const need = needOf(question);
  const evidence = await collectInSlices(evidenceIn(documents));
  if (!model) return chooseByRules(need, evidence);
  const offered = shortlist(need, evidence);
  return offered.length > 0 ? chooseByModel(tenant, model, question, offered, signal) : [];
}

/**
 * Answers with sentences of whole documents, or refuses. It never throws: a fault goes to the log, and the reply says
 * only that there was one. Whoever calls it has decided that the member may use `bases`.
 */
export async function ground(
  tenant: Tenant,
  reader: Reader,
  asked: Question,
  signal = AbortSignal.timeout(KNOWLEDGE_LIMITS.answer_seconds * 1000),
): Promise<GroundedReply> {
  const [documents, used, faults] = [[] as Fetched[][], new Set<string>(), new Set<'unfetchable' | 'unavailable'>()];
  const noting = (fault: 'unfetchable' | 'unavailable') => (error: unknown) => {
    tenant.log.warn(`Grounding: ${tenant.redact(messageOf(error))}`);
    faults.add(fault);
    return [];
  };
  const bases = Question.shape.question.safeParse(asked.question).success ? new Set(asked.bases ?? [BUILT_IN]) : [];
  await Promise.all(
    [...bases].map(async (base, i) => {
      const { search, fetch } = toolsOfBase(tenant.config, base);
      used.add(search);
      const leads = await searchBase(tenant, reader, base, asked, signal).catch(noting('unavailable'));
      if (leads.length > 0) used.add(fetch);
      const fetching = leads
        .slice(0, KNOWLEDGE_LIMITS.documents_per_answer)
        .map((lead) => lead().catch(noting('unfetchable')));
      documents[i] = (await Promise.all(fetching)).flat();
    }),
  );
  const chosen = await choose(tenant, asked.question, documents.flat(), signal).catch(noting('unavailable'));
  const outcome = (['unavailable', 'unfetchable'] as const).find((fault) => faults.has(fault)) ?? 'unsupported';
  return { ...(chosen.length > 0 ? replyFrom(chosen) : refusal(outcome)), tools_used: [...used].sort() };
}

/** `ground` for the API. An MCP server answers with the tenant's credentials, so not every reader may ask one. */
export async function ask(tenant: Tenant, caller: Caller, question: Question): Promise<GroundedReply> {
  const { config } = tenant;
  requireCapability(config, caller, 'read');
  const theirs = basesBound(config, { tools: own(config.members, caller.member)?.tools });
  for (const base of question.bases?.filter((name) => name !== BUILT_IN) ?? []) {
    if (!own(config.knowledge.servers, base)) throw notFound('knowledge base', base);
    if (!theirs.includes(base) && !can(config, caller.member, 'automation.write'))
      throw new Refusal('forbidden', `The \`tools\` of ${caller.member} do not reach ${base}.`);
  }
  for (const name of question.collections ?? []) await visibleCollection(tenant, caller, tenant.store.read, name);
  return ground(tenant, caller, question);
}
