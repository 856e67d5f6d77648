import { isAlias, isCollection, isNode, isPair, isScalar } from 'yaml';
import type { Alias, Document, Node } from 'yaml';
import { Refusal } from '../errors.ts';
import { tooLarge } from '../json.ts';
import { LIMITS } from '../limits.ts';

interface Size {
  nodes: number;
  characters: number;
}

/**
 * Resolves every alias in one pass, and throws before conversion if they expand past the limits.
 * The library searches the whole document for each alias, which takes quadratic time or worse.
 */
export function linkAliases(document: Document): void {
  /** `size` is undefined until the end of the anchored node. */
  const anchors = new Map<string, { node: Exclude<Node, Alias>; size?: Size }>();
  const total: Size = { nodes: 0, characters: 0 };
  let aliasedNodes = 0;

  function linkAlias(alias: Alias): void {
    const { node, size } = anchors.get(alias.source) ?? {};
    if (!node || !size) throw new Refusal('invalid', `*${alias.source} is inside the value that it names.`);
    total.nodes += size.nodes;
    total.characters += size.characters;
    aliasedNodes += size.nodes;
    if (aliasedNodes > LIMITS.aliased_values)
      throw new Refusal('too_large', `Its aliases expand to more than the limit of ${LIMITS.aliased_values} values.`);
    if (total.characters > LIMITS.value_bytes) throw tooLarge('Its content', LIMITS.value_bytes);
    alias.resolve = () => node;
    alias.toJSON = (key, context) => node.toJSON(key, context) as object;
  }

  function visitNode(node: unknown): void {
    if (isPair(node)) for (const part of [node.key, node.value]) visitNode(part);
    else if (isAlias(node)) linkAlias(node);
    else if (isNode(node) && !isAlias(node)) {
      const anchor: NonNullable<ReturnType<typeof anchors.get>> = { node };
      if (node.anchor) anchors.set(node.anchor, anchor);
      const { nodes, characters } = total;
      total.nodes++;
      if (isScalar(node)) total.characters += node.source?.length ?? 0;
      if (isCollection(node)) for (const item of node.items) visitNode(item);
      anchor.size = { nodes: total.nodes - nodes, characters: total.characters - characters };
    }
  }

  visitNode(document.contents);
}
