interface Vertex {
  id: string;
  needs?: string[];
}

/** The order of one list of steps. A step without `needs` waits for every step above it. */
export class Graph {
  readonly needs = new Map<string, string[]>();
  /** Steps that wait for themselves. */
  readonly circular: string[] = [];
  /** Steps that every step below them waits for, directly or not. */
  readonly barriers = new Set<string>();
  readonly #bits = new Map<string, bigint>();
  readonly #ancestors = new Map<string, bigint>();

  constructor(steps: Vertex[]) {
    const ends = new Set<string>();
    for (const [i, step] of steps.entries()) {
      const needs = step.needs ?? [...ends];
      this.needs.set(step.id, needs);
      this.#bits.set(step.id, 1n << BigInt(i));
      for (const id of needs) ends.delete(id);
      ends.add(step.id);
    }
    const visiting = new Set<string>();
    const visit = (id: string): bigint => {
      const known = this.#ancestors.get(id);
      if (known !== undefined) return known;
      if (visiting.has(id)) {
        if (!this.circular.includes(id)) this.circular.push(id);
        return 0n;
      }
      visiting.add(id);
      const ancestors = (this.needs.get(id) ?? []).reduce((all, need) => all | this.#bit(need) | visit(need), 0n);
      this.#ancestors.set(id, ancestors);
      return ancestors;
    };
    for (const { id } of steps) visit(id);
    let heldBy = -1n;
    for (const { id } of steps.toReversed()) {
      if (heldBy & this.#bit(id)) this.barriers.add(id);
      heldBy &= this.#ancestors.get(id) ?? 0n;
    }
  }

  precedes(earlier: string, later: string): boolean {
    return ((this.#ancestors.get(later) ?? 0n) & this.#bit(earlier)) !== 0n;
  }

  /** Every step that precedes `id`, in the order of the list. */
  listAncestors(id: string): string[] {
    const digits = (this.#ancestors.get(id) ?? 0n).toString(2);
    return [...this.needs.keys()].filter((_, index) => digits[digits.length - 1 - index] === '1');
  }

  /** Every step on a way from one step to another, both included. */
  between(first: string, last: string): string[] {
    const isOnTheWay = (id: string): boolean => this.precedes(first, id) && this.precedes(id, last);
    return [...this.needs.keys()].filter((id) => id === first || id === last || isOnTheWay(id));
  }

  #bit(id: string): bigint {
    return this.#bits.get(id) ?? 0n;
  }
}
