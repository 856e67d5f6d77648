import './panel.css';
import { ArrowRight } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { describeOutcome } from '../../../core/approvals/wording.ts';
import type { Approval, Decision } from '../../../sdk/typescript/index.ts';
import { problemOf, tollgate } from '../api/client.ts';
import { refreshQuery } from '../api/live.ts';
import { useLive } from '../api/queries.ts';
import { useMe } from '../session/abilities.ts';
import { toneOf } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { sentence, Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { Actions } from './actions.tsx';
import { Details } from './details.tsx';
import type { Intent } from './dialogs.tsx';

interface Props {
  id: string;
  /** For a page that shows one approval at a time. */
  hasShortcuts?: boolean;
  above?: ReactNode;
  /** The reader's own edit has made this approval. */
  onReplaced?: (id: string) => void;
  onNext?: () => void;
}

export const useApproval = (id: string) =>
  useLive(
    ['approval', id],
    () => tollgate.approvals.get(id),
    ({ approval_id }) => approval_id === id,
  );

function Outcome({ approval, wasLate, onNext }: { approval: Approval; wasLate: boolean; onNext?: () => void }) {
  const { status, winning_decision: won, superseded_by } = approval;
  const words = describeOutcome(approval);
  return (
    <div className="row">
      <div className="grow">
        <Notice tone={wasLate ? 'waiting' : toneOf(status)} role={wasLate ? 'alert' : 'status'}>
          {wasLate && <strong>Your decision was not counted. </strong>}
          <Text>{wasLate ? `It was already ${words}` : sentence(words.slice(0, 1)) + words.slice(1)}</Text>
          {won?.choice && ` (${sentence(won.choice)})`}
          {won && (
            <>
              {' '}
              · <Time at={won.decided_at} />
            </>
          )}
          {superseded_by && (
            <>
              {' '}
              · <a href={`#/approvals/${superseded_by}`}>Open the edited request</a>
            </>
          )}
        </Notice>
      </div>
      {onNext && (
        <Button icon={ArrowRight} shortcut="j" onClick={onNext}>
          Next
        </Button>
      )}
    </div>
  );
}

/** One approval, live, with every decision that it offers to this member. Give it its `id` as a `key`. */
export function ApprovalPanel({ id, hasShortcuts = false, above, onReplaced, onNext }: Props) {
  const query = useApproval(id);
  const { member } = useMe();
  const [intent, setIntent] = useState<Intent>();
  const [wasRefused, setRefused] = useState(false);

  async function decide(decision: Decision): Promise<void> {
    try {
      const decided = await tollgate.approvals.decide(id, decision);
      setIntent(undefined);
      if (decided.id !== id) onReplaced?.(decided.id);
    } catch (error) {
      setRefused(problemOf(error)?.type === 'already_settled');
      throw error;
    } finally {
      // Its event does this too, unless the stream is down.
      refreshQuery(['approval', id]);
    }
  }

  return (
    <article className="approval" aria-label="Request">
      <div className="details stack" tabIndex={0}>
        {above}
        <Loaded query={query}>{(approval) => <Details approval={approval} />}</Loaded>
      </div>
      {query.data && (
        <footer>
          {query.data.status === 'pending' ? (
            <Actions approval={query.data} onIntent={setIntent} {...{ intent, decide, hasShortcuts }} />
          ) : (
            <Outcome
              approval={query.data}
              wasLate={wasRefused || (intent !== undefined && query.data.winning_decision?.actor !== member)}
              onNext={onNext}
            />
          )}
        </footer>
      )}
    </article>
  );
}
