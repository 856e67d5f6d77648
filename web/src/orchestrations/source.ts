import { Document, isMap, isNode, isScalar, isSeq, parse, parseDocument, visit } from 'yaml';
import type { Pair, YAMLMap, YAMLSeq } from 'yaml';
import { EXACT_NUMBERS } from '../../../core/documents/yaml-numbers.ts';
import type { Orchestration } from '../../../sdk/typescript/index.ts';
import { at, isRecord, same } from './values.ts';

const READING = { merge: true, uniqueKeys: false, stringKeys: true, ...EXACT_NUMBERS };
const FRESH = { aliasDuplicateObjects: false };
const keyOf = ({ key }: Pair): string => String(isScalar(key) ? key.value : key);

function patchMap(document: Document, map: YAMLMap, value: Record<string, unknown>): void {
  const had = new Set(map.items.map(keyOf));
  const [added, gone] = [
    Object.keys(value).filter((key) => !had.has(key)),
    map.items.filter((pair) => at(value, keyOf(pair)) === undefined),
  ];
  // One key for another is a rename, which keeps its place and its comments.
  if (added.length === 1 && gone.length === 1 && isScalar(gone[0]?.key) && keyOf(gone[0]) !== '<<')
    gone[0].key.value = added.pop();
  map.items = map.items.filter((pair) => at(value, keyOf(pair)) !== undefined);
  for (const pair of map.items) pair.value = patched(document, pair.value, at(value, keyOf(pair)));
  map.items.push(...added.map((key) => document.createPair(key, value[key], FRESH)));
}

function patchList(document: Document, list: YAMLSeq, values: unknown[]): void {
  const olds = list.items.map((item): unknown => (isNode(item) ? item.toJS(document) : item));
  let next = 0;
  list.items = values.map((value, index) => {
    // Items that were removed are stepped over, so that those after them keep their own comments.
    const spare = olds.length - next - (values.length - index);
    next += Math.max(
      0,
      olds.slice(next, next + Math.max(0, spare) + 1).findIndex((old) => same(old, value)),
    );
    return patched(document, list.items[next++], value);
  });
}

function patched(document: Document, node: unknown, value: unknown): unknown {
  if (isNode(node) && same(node.toJS(document), value)) return node;
  if (isMap(node) && isRecord(value) && node.items.length > 0) patchMap(document, node, value);
  else if (isSeq(node) && Array.isArray(value) && node.items.length > 0) patchList(document, node, value);
  else
    return Object.assign(
      document.createNode(value, FRESH),
      isNode(node) && { comment: node.comment, commentBefore: node.commentBefore },
    );
  return node;
}

function written(document: Document): string {
  visit(document, {
    Pair: (_, pair) => void (keyOf(pair) === 'position' && isMap(pair.value) && (pair.value.flow = true)),
  });
  return document.toString({ lineWidth: 0 });
}

export const toYaml = (value: unknown): string => written(new Document(value, { ...FRESH, ...EXACT_NUMBERS }));

/** The definition as YAML, made by changing as little of `source` as it takes, so that its comments stay. */
export function rewritten(source: string, definition: Orchestration): string {
  if (source.trimStart().startsWith('{')) return toYaml(definition);
  try {
    const document: Document = parseDocument(source, READING);
    patched(document, document.contents, definition);
    const text = written(document);
    if (same(parse(text, READING), definition)) return text;
  } catch {
    // An alias has lost its anchor. The content matters more than the comments.
  }
  return toYaml(definition);
}

/** For a text that the server has taken. It may leave its name to the URL. */
export const definitionIn = (text: string, name: string): Orchestration => ({
  ...(parse(text, READING) as Orchestration),
  name,
});

/** A check has no URL to take the name from. It is added last, so that lines keep their numbers. */
export const withName = (text: string, name: string): string =>
  /^\s*\{|^["']?name["']?\s*:/m.test(text) ? text : `${text}\nname: ${JSON.stringify(name)}`;
