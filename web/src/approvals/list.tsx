import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useEffectEvent, useRef } from 'react';
import { plain } from '../../../core/visible.ts';
import type { Approval } from '../../../sdk/typescript/index.ts';
import { Badge } from '../ui/badge.tsx';
import { excerpt, Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { gistOf, SOURCES } from './kinds.ts';

const ROW_HEIGHT = 64;
const ROWS_AHEAD = 30;
const TOOLLESS = ['question', 'budget', 'uncertain_write', 'wait'];

interface Props {
  shown: Approval[];
  openId?: string;
  selected: ReadonlySet<string>;
  onToggle?: (id: string) => void;
  onNearEnd: (isNear: boolean) => void;
}

function Summary({ approval }: { approval: Approval }) {
  const { title, source, tool, args, requested_by, requested_at, risk, votes, quorum, escalated_to } = approval;
  const { label, icon: Icon } = SOURCES[source];
  return (
    <>
      <span className="row">
        <strong className="grow clip">
          <Text>{title}</Text>
        </strong>
        <small className="muted">
          <Time at={requested_at} />
        </small>
      </span>
      <small className="row muted">
        <Icon aria-label={label} role="img" />
        <span className="grow clip">
          {requested_by} ·{' '}
          <Text>
            {excerpt(
              `${TOOLLESS.includes(source) ? label : tool} ${gistOf((source === 'wait' ? approval.step_id : args) ?? '')}`,
            )}
          </Text>
        </span>
        {escalated_to && <Badge tone="waiting">Escalated</Badge>}
        {quorum > 1 && <Badge>{`${votes.length} of ${quorum}`}</Badge>}
        {risk === 'high' && <Badge tone="bad">High risk</Badge>}
      </small>
    </>
  );
}

/** Draws only the rows in view. */
export function List({ shown, openId, selected, onToggle, onNearEnd }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: shown.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  const inView = rows.getVirtualItems();
  const isNearEnd = (inView.at(-1)?.index ?? 0) >= shown.length - ROWS_AHEAD;
  useEffect(() => onNearEnd(isNearEnd), [isNearEnd, onNearEnd]);

  const reveal = useEffectEvent(() => {
    const index = shown.findIndex(({ id }) => id === openId);
    if (index >= 0) rows.scrollToIndex(index);
  });
  useEffect(() => reveal(), [openId]);

  return (
    <div className="rows" ref={scroller}>
      <ul aria-label="Pending approvals" style={{ height: rows.getTotalSize() }}>
        {inView.map(({ index, start }) => {
          const approval = shown[index];
          return (
            approval && (
              <li
                key={approval.id}
                aria-posinset={index + 1}
                aria-setsize={shown.length}
                style={{ top: start, height: ROW_HEIGHT }}
              >
                {onToggle && (
                  <label>
                    <input
                      type="checkbox"
                      aria-label={`Select ${plain(approval.title)}`}
                      checked={selected.has(approval.id)}
                      onChange={() => onToggle(approval.id)}
                    />
                  </label>
                )}
                <a href={`#/approvals/${approval.id}`} aria-current={approval.id === openId || undefined}>
                  <Summary approval={approval} />
                </a>
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}
