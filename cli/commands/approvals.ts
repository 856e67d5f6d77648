import type { Approval, Decision } from '../../core/approvals/schema.ts';
import { describeOutcome, voteCount } from '../../core/approvals/wording.ts';
import { Refusal } from '../../core/errors.ts';
import { plain } from '../../core/visible.ts';
import { approvalLines, howToDecide } from '../approval-view.ts';
import { connect } from '../connection.ts';
import { moreLines } from '../lists.ts';
import { print, styled } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

interface DecisionOptions extends GlobalOptions {
  reason?: string;
  set?: string[];
  args?: string;
  choice?: string;
  value?: string;
}

export async function pending(
  options: GlobalOptions & { mine?: boolean; run?: string; limit: number },
  id?: string,
): Promise<void> {
  const client = await connect(options);
  const entry = (approval: Approval, whole: boolean): string[] => [
    ...approvalLines(options, approval, whole),
    ...(approval.status === 'pending' ? howToDecide(options, approval) : []),
  ];
  if (id !== undefined) {
    const approval = await client.approvals.get(id);
    print(options, approval, () => entry(approval, true));
    return;
  }
  const page = await client.approvals.pending({ mine: options.mine, run_id: options.run, limit: options.limit });
  print(options, page, () =>
    page.items.length === 0
      ? ['Nothing waits for a decision.']
      : [
          ...page.items.flatMap((approval, i) => [...(i > 0 ? [''] : []), ...entry(approval, false)]),
          ...moreLines(page).flatMap((line) => ['', line]),
        ],
  );
}

function outcomeLine(approval: Approval): string {
  const { id, status, supersedes } = approval;
  const outcome = status === 'pending' ? `your vote is counted; ${voteCount(approval)}` : describeOutcome(approval);
  return `${id}${supersedes ? ` (the edit of ${supersedes})` : ''}: ${plain(outcome)}`;
}

async function decideAll(options: GlobalOptions, ids: string[], decision: Decision): Promise<number> {
  const client = await connect(options);
  const [only] = ids;
  if (only !== undefined && ids.length === 1) {
    const approval = await client.approvals.decide(only, decision);
    print(options, approval, () => [outcomeLine(approval)]);
    return 0;
  }
  const results = await client.approvals.decideMany({ ids, ...decision });
  print(options, results, () =>
    results.items.map(({ id, approval, problem }) =>
      approval ? outcomeLine(approval) : `${id}: ${styled('red', 'refused')}: ${plain(problem?.detail ?? '')}`,
    ),
  );
  return results.items.every(({ approval }) => approval) ? 0 : 1;
}

export async function approve(options: DecisionOptions, ids: string[]): Promise<number> {
  const { reason, choice, set, args, value } = options;
  const decision: Decision = { decision: 'approve', reason, choice };
  if ((set ?? args ?? value) !== undefined) {
    if (ids.length > 1) throw new Refusal('invalid', '--set, --args and --value take one approval at a time.');
    const { jsonArgument, objectArgument, withChanges } = await import('../values.ts');
    if (value !== undefined) decision.value = await jsonArgument('--value', value);
    if (args !== undefined) decision.args = await objectArgument('--args', args);
    if (set)
      decision.args = withChanges(
        decision.args ?? (await (await connect(options)).approvals.get(ids[0] ?? '')).args ?? {},
        set,
      );
  }
  return decideAll(options, ids, decision);
}

export const reject = (options: DecisionOptions, ids: string[]): Promise<number> =>
  decideAll(options, ids, { decision: 'reject', reason: options.reason });

export const rework = (options: DecisionOptions, id: string, feedback: string[]): Promise<number> =>
  decideAll(options, [id], { decision: 'rework', reason: options.reason ?? feedback.join(' ') });
