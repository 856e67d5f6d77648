import { asText } from '../expressions/template.ts';
import { isNumber, isObject, parseJson } from '../json.ts';
import type { JsonNumber } from '../json.ts';
import type { Fetched } from './evidence.ts';
import { KNOWLEDGE_LIMITS } from './schema.ts';
import type { KnowledgeServer } from './settings.ts';
import { displayTitle, titleIn } from './titles.ts';

/** An MCP tool's result, as the catalogue gives it. */
export interface ToolResult {
  text: string;
  json?: unknown;
  content?: { resource?: { text?: string } }[];
}

export interface Hit {
  /** Undefined if the hit names no document. */
  id?: string | JsonNumber;
  title?: string;
}

const LISTS = ['results', 'items', 'hits', 'documents', 'matches', 'result', 'data'];
const IDS = ['doc_id', 'document_id', 'id', 'slug', 'path', 'source_path', 'uri', 'url'];
const TEXTS = ['text', 'content', 'markdown', 'body', 'result'];

const first = (object: Record<string, unknown>, keys: (string | undefined)[], fits: (value: unknown) => boolean) =>
  keys.map((key) => (key === undefined ? undefined : object[key])).find(fits);
const isText = (value: unknown): boolean => typeof value === 'string' && value.trim() !== '';
const titleOf = (object: Record<string, unknown>) => first(object, ['title', 'name'], isText) as string | undefined;

function dataOf({ json, text }: ToolResult): unknown {
  try {
    return json ?? parseJson(text);
  } catch {
    return undefined;
  }
}

/** Only names are taken from a search. Its snippets are never evidence. Undefined if the answer is not a list. */
export function hitsIn(result: ToolResult, { id_field, id_arg }: KnowledgeServer): Hit[] | undefined {
  const data = dataOf(result) ?? (result.text.trim() ? undefined : []);
  const list = isObject(data) ? first(data, LISTS, Array.isArray) : data;
  if (!Array.isArray(list)) return undefined;
  const keys = id_field ? [id_field] : [id_arg === 'id' ? undefined : id_arg, ...IDS];
  const hits = list.map((hit: unknown): Hit => {
    if (!isObject(hit)) return typeof hit === 'string' ? { id: hit } : {};
    return { id: first(hit, keys, (id) => isText(id) || isNumber(id)) as Hit['id'], title: titleOf(hit) };
  });
  return [...new Map(hits.map((hit) => [JSON.stringify(hit.id), hit])).values()];
}

/** Undefined unless the result is a whole document. */
export function documentIn(result: ToolResult, hit: Hit): Fetched | undefined {
  const data = dataOf(result);
  const outer = isObject(data) ? data : { text: result.content?.[0]?.resource?.text ?? (data ? '' : result.text) };
  const fields: Record<string, unknown> = isObject(outer.document) ? { ...outer, ...outer.document } : outer;
  const text = first(fields, TEXTS, isText) as string | undefined;
  const isPartial = ['error', 'truncated', 'is_truncated', 'has_more', 'next_cursor'].some((key) => fields[key]);
  if (!text || isPartial || text.length > KNOWLEDGE_LIMITS.document_characters) return undefined;
  return { text, title: displayTitle([titleOf(fields), hit.title, titleIn(text)], asText(hit.id ?? '')) };
}
