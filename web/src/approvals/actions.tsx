import { useMutation } from '@tanstack/react-query';
import { Check, KeyRound, Pencil, Reply, Undo2, X } from 'lucide-react';
import { isEditable } from '../../../core/approvals/wording.ts';
import type { Approval } from '../../../sdk/typescript/index.ts';
import { useCan, useMe } from '../session/abilities.ts';
import { Button } from '../ui/button.tsx';
import { useKeys } from '../ui/keys.ts';
import { Failure, Notice } from '../ui/states.tsx';
import { count, sentence } from '../ui/text.tsx';
import { DecisionDialog } from './dialogs.tsx';
import type { Decide, Intent } from './dialogs.tsx';
import { hasVoted, isGrantable, takesPlainYes } from './kinds.ts';

interface Props {
  approval: Approval;
  intent: Intent | undefined;
  onIntent: (intent?: Intent) => void;
  decide: Decide;
  hasShortcuts: boolean;
}

function Buttons({ approval, intent, onIntent, decide, hasShortcuts }: Props) {
  const { source, choices, decisions, risk, quorum, votes } = approval;
  const isCounted = hasVoted(approval, useMe().member);
  const approve = useMutation({ mutationFn: () => decide({ decision: 'approve' }) });
  const offer = (verb: Intent['verb'], isOffered: boolean) => (isOffered ? () => onIntent({ verb }) : undefined);
  const keys = {
    a: offer('approve', choices.length === 0 && !(isCounted && takesPlainYes(approval))),
    // Tollgate's own choices include a way to say no. An author's may not.
    r: offer('reject', choices.length === 0 || source === 'wait'),
    w: offer('rework', decisions.includes('rework')),
    e: offer('edit', isEditable(approval) && approval.args !== null),
  };
  useKeys(hasShortcuts ? keys : {});
  const bound = (key: keyof typeof keys) => ({ onClick: keys[key], shortcut: hasShortcuts ? key : undefined });
  const needsNoDialog = takesPlainYes(approval) && risk !== 'high';

  return (
    <div className="stack tight">
      <Failure error={approve.error} />
      {isCounted && (
        <Notice tone="good" role="status">
          Your vote is counted. It takes {count(quorum, 'matching vote')}, and has {votes.length}.
        </Notice>
      )}
      <div className="row wrap decisions">
        {keys.a && (
          <Button
            variant="approve"
            icon={source === 'question' ? Reply : Check}
            busy={approve.isPending}
            {...bound('a')}
            onClick={needsNoDialog ? () => approve.mutate() : keys.a}
          >
            {source === 'question' ? 'Answer' : 'Approve'}
          </Button>
        )}
        {choices.map((choice) => (
          <Button key={choice} onClick={() => onIntent({ verb: 'approve', choice })}>
            {sentence(choice)}
          </Button>
        ))}
        {keys.r && (
          <Button variant="danger" icon={X} {...bound('r')}>
            Reject
          </Button>
        )}
        {keys.w && (
          <Button icon={Undo2} {...bound('w')}>
            Rework
          </Button>
        )}
        {keys.e && (
          <Button icon={Pencil} {...bound('e')}>
            Edit
          </Button>
        )}
        {isGrantable(approval) && (
          <Button icon={KeyRound} onClick={() => onIntent({ verb: 'grant' })}>
            Grant
          </Button>
        )}
      </div>
      {intent && <DecisionDialog {...{ approval, intent, decide }} onClose={() => onIntent(undefined)} />}
    </div>
  );
}

export function Actions(props: Props) {
  const { member, role } = useMe();
  const mayDecide = useCan('approval.decide');
  const { approvers, exclude_requester, requested_by } = props.approval;
  if (!mayDecide) return <Notice>Your role, {role}, can read this but not decide it. Ask one of those who may.</Notice>;
  if (approvers.includes(member)) return <Buttons {...props} />;
  const why = exclude_requester && requested_by === member ? 'You asked for this' : 'You are not among its approvers';
  return <Notice>{why}, so someone else must decide it.</Notice>;
}
