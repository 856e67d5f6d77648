import { own } from '../json.ts';
import type { Edge, GoalPolicy, Node, Orchestration, Pins } from './schema.ts';

export interface CompiledEdge extends Edge {
  /** Its position in `edges`. */
  index: number;
}

export interface CompiledNode extends Node {
  id: string;
  /** The pinned version of its `automation`. */
  automation_version?: number;
  /** The edges that leave it. */
  edges: CompiledEdge[];
  incoming: CompiledEdge[];
}

export interface CompiledOrchestration {
  definition: Orchestration;
  policy: GoalPolicy & Required<Pick<GoalPolicy, 'max_hops' | 'on_limit'>>;
  nodes: Map<string, CompiledNode>;
  edges: CompiledEdge[];
}

/** Indexes a definition. It need not be valid: an edge is left out of a node that does not exist. */
export function compileOrchestration(definition: Orchestration, pins: Pins = {}): CompiledOrchestration {
  const nodes = new Map<string, CompiledNode>();
  for (const [id, node] of Object.entries(definition.nodes)) {
    const automation_version = node.automation === undefined ? undefined : own(pins, node.automation);
    nodes.set(id, { id, automation_version, edges: [], incoming: [], ...node });
  }
  const edges = definition.edges.map((edge, index) => ({ index, ...edge }));
  for (const edge of edges) {
    nodes.get(edge.from)?.edges.push(edge);
    nodes.get(edge.to)?.incoming.push(edge);
  }
  return { definition, policy: { max_hops: 100, on_limit: 'pause_for_review', ...definition.policy }, nodes, edges };
}

export const automationsOf = ({ nodes }: Orchestration): string[] => [
  ...new Set(Object.values(nodes).flatMap(({ automation }) => automation ?? [])),
];

/** The artifact types that a node takes. Undefined means any. */
export const acceptedBy = ({ accepts, artifact_type }: Node): string[] | undefined =>
  artifact_type === undefined ? accepts : [artifact_type];
