import './inbox.css';
import { Inbox as InboxIcon, MousePointerClick, SearchX } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import { useLocation, useRoute } from 'wouter';
import type { Approval } from '../../../sdk/typescript/index.ts';
import { useCan } from '../session/abilities.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { useKeys } from '../ui/keys.ts';
import { Back } from '../ui/page.tsx';
import { Empty, Loaded, Loading } from '../ui/states.tsx';
import { Bulk } from './bulk.tsx';
import { Filters, matcher, NO_FILTER } from './filters.tsx';
import { List } from './list.tsx';
import { ApprovalPanel } from './panel.tsx';
import { usePending } from './pending.ts';

const NothingWaits = () => (
  <Empty icon={InboxIcon} title="Nothing waits for a decision">
    A request shows here the moment that a run or an agent reaches a gate. To see one,{' '}
    <a href="#/automations">start an automation</a>.
  </Empty>
);

/** Only the reader changes which request is open. Arrivals and decisions never do, so a key acts on what was read. */
export function Inbox() {
  const [, navigate] = useLocation();
  const openId = useRoute('/approvals/:id')[1]?.id;
  const [filter, setFilter] = useState(NO_FILTER);
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  const mayDecide = useCan('approval.decide');
  const pending = usePending(filter.source || undefined, filter.mine);
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = pending;
  const shown = useMemo(
    () => [...new Map(data?.filter(matcher(filter)).map((one) => [one.id, one])).values()],
    [data, filter],
  );

  const [wantsMore, setWantsMore] = useState(false);
  const loadsMore = hasNextPage && !isFetching && !isError && (wantsMore || shown.length === 0);
  useEffect(() => {
    if (loadsMore) void fetchNextPage();
  }, [loadsMore, fetchNextPage, data]);

  // Once the open request has left the list, "next" is the one that took its place.
  const index = shown.findIndex(({ id }) => id === openId);
  const lastIndex = useRef(0);
  useEffect(() => {
    if (index >= 0 || !openId) lastIndex.current = Math.max(index, 0);
  });
  const neighbour = (step: 1 | -1): Approval | undefined =>
    index >= 0
      ? shown[index + step]
      : shown[Math.max(0, Math.min(lastIndex.current + Math.min(step, 0), shown.length - 1))];
  const move = (step: 1 | -1): void => {
    const next = neighbour(step);
    if (next) navigate(`/approvals/${next.id}`, { replace: Boolean(openId) });
  };
  const toggle = (id: string): void => {
    const next = new Set(selected);
    if (!next.delete(id)) next.add(id);
    setSelected(next);
  };
  useKeys({ j: () => move(1), k: () => move(-1), x: () => mayDecide && openId && toggle(openId) });

  const isFiltered = JSON.stringify(filter) !== JSON.stringify(NO_FILTER);
  const total = `${shown.length.toLocaleString('en')}${hasNextPage ? '+' : ''}`;
  const noMatch = (
    <Empty
      icon={SearchX}
      title="No request matches"
      action={<Button onClick={() => setFilter(NO_FILTER)}>Clear the filters</Button>}
    >
      Others may be waiting outside these filters.
    </Empty>
  );

  return (
    <div className="inbox" data-open={Boolean(openId)}>
      <title>{`${shown.length > 0 ? `(${total}) ` : ''}Approvals · Tollgate`}</title>
      <section className="queue" aria-label="Inbox">
        <Filters value={filter} onChange={setFilter}>
          <h1>Approvals</h1>
          <span role="status">
            {shown.length > 0 && (
              <Badge tone="accent">
                {total}
                <span className="unseen">pending</span>
              </Badge>
            )}
          </span>
        </Filters>
        {mayDecide && <Bulk shown={shown} selected={selected} onSelect={setSelected} />}
        <Loaded query={pending}>
          {() => {
            if (shown.length === 0) return hasNextPage ? <Loading /> : isFiltered ? noMatch : <NothingWaits />;
            return (
              <List
                {...{ shown, openId, selected }}
                onToggle={mayDecide ? toggle : undefined}
                onNearEnd={setWantsMore}
              />
            );
          }}
        </Loaded>
      </section>
      <div className="reading">
        {openId ? (
          <ApprovalPanel
            key={openId}
            id={openId}
            hasShortcuts
            above={<Back href="#/approvals" label="Approvals" />}
            onReplaced={(id) => navigate(`/approvals/${id}`)}
            onNext={shown.some(({ id }) => id !== openId) ? () => move(1) : undefined}
          />
        ) : (
          shown.length > 0 && (
            <Empty icon={MousePointerClick} title="Pick a request">
              You will see exactly what would run, and why it waits. Press <kbd>J</kbd> for the first.
            </Empty>
          )
        )}
      </div>
    </div>
  );
}
