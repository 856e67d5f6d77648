import type { JsonObject } from '../../core/json.ts';
import { own } from '../../core/json.ts';
import { BUILT_IN, toolsOfBase } from '../../core/knowledge/bases.ts';
import type { Fetched } from '../../core/knowledge/evidence.ts';
import { documentIn, hitsIn } from '../../core/knowledge/external.ts';
import type { ToolResult } from '../../core/knowledge/external.ts';
import type { Question } from '../../core/knowledge/schema.ts';
import { newId } from '../../core/names.ts';
import { judge } from '../../core/policy/judge.ts';
import { admit } from '../../tools/catalogue.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Reader } from '../memory/search.ts';
import { inToolSpan } from '../spans.ts';
import type { Tenant } from '../tenant.ts';
import { getDocument, searchPassages } from './documents.ts';

/** Fetches the whole of one likely document, or throws. */
export type Lead = () => Promise<Fetched>;

/** Naming a tool under `knowledge` lists it as a read. A deny, a gate or its server's own warning still stops it. */
export async function freeRead({ config, tools }: Tenant, name: string, args?: JsonObject): Promise<Tool> {
  const tool = await tools.find(name);
  const declared = tool.declared ?? { effect: 'read', by: '`knowledge`' };
  const { gate, reason } = judge(config, { tool: { ...tool, declared }, args });
  if (gate !== 'pass') throw new Error(`${name} is not a read that passes freely: ${reason}.`);
  return tool;
}

async function searchBuiltIn(tenant: Tenant, reader: Reader, { question, collections }: Question): Promise<Lead[]> {
  const { search, fetch } = toolsOfBase(tenant.config, BUILT_IN);
  const args = { query: question, limit: 20, ...(collections && { collections }) };
  await freeRead(tenant, search, args);
  const { items } = await searchPassages(tenant, reader, args);
  const documents = new Map(items.map(({ collection, slug }) => [`${collection}/${slug}`, { collection, slug }]));
  return [...documents.values()].map((address) => async () => {
    await freeRead(tenant, fetch, address);
    return getDocument(tenant, reader, address);
  });
}

/** The likely documents of one knowledge base, best first. */
export async function searchBase(
  tenant: Tenant,
  reader: Reader,
  base: string,
  question: Question,
  signal: AbortSignal,
): Promise<Lead[]> {
  if (base === BUILT_IN) return searchBuiltIn(tenant, reader, question);
  const server = own(tenant.config.knowledge.servers, base);
  if (!server) throw new Error(`${base} is not under knowledge.servers.`);
  const { search, fetch } = toolsOfBase(tenant.config, base);
  const call = async (name: string, args: JsonObject): Promise<ToolResult> => {
    const tool = await freeRead(tenant, name, args);
    await admit(tool, args);
    const id = newId('ask', Date.now());
    const context = { signal, member: reader.member, idempotency_key: id, run_id: id, step_id: 'grounding' };
    return (await inToolSpan(name, context, () => tool.call(args, { ...context, effect: 'read' }))) as ToolResult;
  };
  const hits = hitsIn(await call(search, { [server.query_arg]: question.question }), server);
  if (!hits) throw new Error(`${search} did not answer with a list of hits in JSON.`);
  return hits.map((hit) => async () => {
    if (hit.id === undefined) throw new Error(`A hit of ${search} names no document. Set id_field.`);
    const document = documentIn(await call(fetch, { [server.id_arg]: hit.id }), hit);
    if (!document) throw new Error(`${fetch} did not give a whole document.`);
    return document;
  });
}
