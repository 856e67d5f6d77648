import { present } from '../../core/approvals/lifecycle.ts';
import type { Approval, ApprovalState } from '../../core/approvals/schema.ts';
import type { GoalState } from '../../core/goals/state.ts';
import type { GrantState } from '../../core/grants/schema.ts';
import type { Directory } from '../../core/members/roles.ts';
import type { RunState } from '../../core/runs/state.ts';
import { redactApproval } from '../../core/visibility/redact.ts';
import {
  addApprovers,
  createScope,
  isPrivateAutomation,
  isPrivateTool,
  mayReadContent,
} from '../../core/visibility/rule.ts';
import type { ContentScope, Reader } from '../../core/visibility/rule.ts';
import type { WaitSummary } from '../../core/waits/wait.ts';
import type { ApprovalRecord } from '../../store/tables/approvals.ts';
import type { Queries } from '../../store/transaction.ts';

type ScopedRun = Pick<RunState, 'automation' | 'version' | 'requested_by' | 'goal' | 'is_private'>;
type ScopedGoal = Pick<GoalState, 'created_by' | 'is_private'>;
type ChildRecord = Pick<WaitSummary, 'run_id' | 'goal_id' | 'requested_by'>;

/**
 * Applies the visibility rule to stored records, for one reader. It caches the scopes that it loads, so create one for
 * each request. A record whose run, goal or automation is missing is private.
 */
export class Visibility {
  readonly #scopes = new Map<string, Promise<ContentScope>>();

  constructor(
    private readonly directory: Directory,
    private readonly queries: Queries,
    private readonly reader: Reader,
  ) {}

  mayReadRun(run: ScopedRun): Promise<boolean> {
    return this.#mayRead(createScope(run.requested_by, true), () => this.#loadRunScope(run));
  }

  mayReadGoal({ created_by, is_private }: ScopedGoal): boolean {
    return mayReadContent(this.directory, this.reader, createScope(created_by, is_private));
  }

  mayReadWait(wait: ChildRecord): Promise<boolean> {
    return this.#mayRead(createScope(wait.requested_by, true), () => this.#loadParentScope(wait));
  }

  mayReadApproval(approval: ApprovalState): Promise<boolean> {
    const { requested_by, run_id, goal_id, tool } = approval;
    // An outside caller's `run_id` is a label, which never has this prefix.
    const hasParent = goal_id !== null || run_id?.startsWith('run_');
    const widenScope = (scope: ContentScope): ContentScope => addApprovers(this.directory, scope, approval);
    return this.#mayRead(widenScope(createScope(requested_by, true)), async () =>
      widenScope(hasParent ? await this.#loadParentScope(approval) : createScope(requested_by, isPrivateTool(tool))),
    );
  }

  mayReadGrant({ approval_id, created_by }: GrantState): Promise<boolean> {
    return this.#mayRead(createScope(created_by, true), async () => {
      const [approval] = await this.queries.approvals.states([approval_id]);
      return createScope(created_by, !approval || !(await this.mayReadApproval(approval)));
    });
  }

  async presentApproval({ state, args }: ApprovalRecord): Promise<Approval> {
    const approval = present(this.directory, state, args);
    return (await this.mayReadApproval(state)) ? approval : redactApproval(approval);
  }

  /** A reader inside `narrowestScope` costs no query. */
  async #mayRead(narrowestScope: ContentScope, loadScope: () => Promise<ContentScope>): Promise<boolean> {
    const { directory, reader } = this;
    return mayReadContent(directory, reader, narrowestScope) || mayReadContent(directory, reader, await loadScope());
  }

  async #loadRunScope({ automation, version, requested_by, goal, is_private }: ScopedRun): Promise<ContentScope> {
    if (is_private ?? goal?.is_private) return createScope(requested_by, true);
    return this.#scopes.getOrInsertComputed(`${automation} ${version} ${requested_by}`, async () => {
      const saved = await this.queries.automations.find(automation, version);
      return createScope(requested_by, !saved || isPrivateAutomation(saved.definition));
    });
  }

  #loadParentScope({ run_id, goal_id, requested_by }: ChildRecord): Promise<ContentScope> {
    return this.#scopes.getOrInsertComputed(run_id ?? goal_id ?? '', async () => {
      const run = run_id === null ? undefined : await this.queries.runs.find(run_id);
      if (run) return this.#loadRunScope(run);
      const goal = goal_id === null ? undefined : await this.queries.goals.find(goal_id);
      return createScope(requested_by, goal?.is_private ?? true);
    });
  }
}
