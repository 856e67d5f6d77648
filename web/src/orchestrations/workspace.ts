import { parseJson } from '../../../core/exact-json.ts';
import type { Orchestration, OrchestrationDraft } from '../../../sdk/typescript/index.ts';
import { createStore } from '../api/store.ts';
import type { Store } from '../api/store.ts';
import type { Part } from '../canvas/graph.ts';
import { merge } from './merge.ts';
import { same } from './values.ts';

export type Saved = Pick<OrchestrationDraft, 'revision' | 'definition' | 'source'>;

interface Moment {
  definition: Orchestration;
  selection?: Part;
}

export interface Work extends Moment {
  /** The saved draft from which the edits were made. */
  base: Saved;
  isDirty: boolean;
  past: Moment[];
  future: Moment[];
}

export const UNDO_STEPS = 100;

function recall(key: string): Partial<Work> | undefined {
  try {
    return (parseJson(localStorage.getItem(key) ?? 'null') as Partial<Work> | null) ?? undefined;
  } catch {
    return undefined;
  }
}

/** One member's edits to one draft. They outlive the page, in the browser's storage, until they are saved or discarded. */
export class Workspace {
  static readonly #open = new Map<string, Workspace>();
  readonly #key: string;
  readonly #store: Store<Work>;
  /** Edits in a row with the same gesture, such as typing in one field, are undone together. */
  #gesture?: string;

  static of(key: string, draft: Saved): Workspace {
    const workspace = Workspace.#open.get(key) ?? new Workspace(key, draft);
    Workspace.#open.set(key, workspace);
    return workspace;
  }

  private constructor(key: string, { revision, definition: saved, source }: Saved) {
    const { base = { revision, definition: saved, source }, definition = saved } = recall(key) ?? {};
    this.#key = key;
    this.#store = createStore<Work>({
      base,
      definition,
      isDirty: !same(definition, base.definition),
      past: [],
      future: [],
    });
    addEventListener('beforeunload', (event) => {
      // Storage may be full, or hold another tab's edits.
      if (this.work.isDirty && !this.#isStored()) event.preventDefault();
    });
  }

  get work(): Work {
    return this.#store.get();
  }

  use(): Work {
    return this.#store.use();
  }

  #isStored(): boolean {
    return same(recall(this.#key)?.definition, this.work.definition);
  }

  #set(changes: Partial<Work>): void {
    const wasDirty = this.work.isDirty;
    const { base, definition, ...rest } = { ...this.work, ...changes };
    const isDirty = !same(definition, base.definition);
    const mayForget = !isDirty && wasDirty && this.#isStored();
    this.#store.set({ ...rest, base, definition, isDirty });
    try {
      if (isDirty) localStorage.setItem(this.#key, JSON.stringify({ base, definition }));
      else if (mayForget) localStorage.removeItem(this.#key);
    } catch {
      // Leaving the page then asks first.
    }
  }

  select(selection?: Part): void {
    this.#gesture = undefined;
    this.#store.set({ ...this.work, selection });
  }

  edit(definition: Orchestration, { gesture, ...then }: { gesture?: string; selection?: Part } = {}): void {
    const { past, definition: before, selection } = this.work;
    if (same(definition, before)) return;
    const continues = gesture !== undefined && gesture === this.#gesture;
    this.#gesture = gesture;
    const earlier = continues ? past : [...past, { definition: before, selection }].slice(-UNDO_STEPS);
    this.#set({ definition, past: earlier, future: [], ...then });
  }

  #travel(from: 'past' | 'future', to: 'past' | 'future'): void {
    const { definition, selection, [from]: behind, [to]: ahead } = this.work;
    const moment = behind.at(-1);
    this.#gesture = undefined;
    if (moment)
      this.#set({
        selection: undefined,
        ...moment,
        [from]: behind.slice(0, -1),
        [to]: [...ahead, { definition, selection }],
      });
  }

  readonly undo = (): void => this.#travel('past', 'future');
  readonly redo = (): void => this.#travel('future', 'past');

  /** The server has taken this from here. Edits made while it was on its way stay unsaved. */
  saved(base: Saved): void {
    this.#gesture = undefined;
    this.#set({ base });
  }

  /** Carries the edits over to a draft that was saved elsewhere. The history goes too, so that undo never takes back another's work. */
  rebase({ revision, definition: theirs, source }: Saved, yielded?: string[]): void {
    const { base, past, future, ...now } = this.work;
    const carried = ({ definition, selection }: Moment, given?: string[]): Moment => {
      const { merged } = merge(base.definition, definition, theirs, given);
      const isThere = same(merged.edges[selection?.edge ?? -1], definition.edges[selection?.edge ?? -1]);
      return { definition: merged, selection: isThere ? selection : undefined };
    };
    this.#set({
      ...carried(now, yielded),
      base: { revision, definition: theirs, source },
      past: past.map((moment) => carried(moment, yielded)),
      future: future.map((moment) => carried(moment, yielded)),
    });
  }
}
