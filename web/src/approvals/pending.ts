import type { InfiniteData, QueryKey } from '@tanstack/react-query';
import { useMemo } from 'react';
import type { Approval, Event, Page } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { refreshQuery, useEvents } from '../api/live.ts';
import { queries, useLiveList } from '../api/queries.ts';
import { useMe } from '../session/abilities.ts';
import { hasVoted } from './kinds.ts';

const FIRST_PAGE = 100;
const LATER_PAGES = 500;
const FETCHED_SINGLY = 5;
const SETTLED = /^approval\.(approved|rejected|reworked|superseded|expired|cancelled)$/;
const MAY_ENTER = /^approval\.(requested|escalated)$/;

async function patch(queryKey: QueryKey, events: Event[], belongs: (approval: Approval) => boolean): Promise<void> {
  const idsOf = (type: RegExp) =>
    new Set(events.flatMap((one) => (type.test(one.type) ? (one.approval_id ?? []) : [])));
  const [settled, entering] = [idsOf(SETTLED), idsOf(MAY_ENTER)];
  const changed = [...idsOf(/./)].filter((id) => !settled.has(id));
  if (changed.length > FETCHED_SINGLY) return void refreshQuery(queryKey);
  const fresh = new Map(
    (await Promise.all(changed.map((id) => tollgate.approvals.get(id)))).map((one) => [one.id, one]),
  );

  // A page that is on its way would overwrite the patch.
  const query = queries.getQueryCache().find({ queryKey });
  while (query?.state.fetchStatus === 'fetching') await query.promise;
  queries.setQueryData<InfiniteData<Page<Approval>>>(queryKey, (data) => {
    const known = new Set(data?.pages.flatMap(({ items }) => items.map(({ id }) => id)));
    const added = [...fresh.values()].filter(({ id }) => entering.has(id) && !known.has(id)).reverse();
    const pages = data?.pages.map((page, index) => ({
      ...page,
      items: [...(index === 0 ? added : []), ...page.items.map((one) => fresh.get(one.id) ?? one)].filter(
        (one) => !settled.has(one.id) && belongs(one),
      ),
    }));
    return data && pages && { ...data, pages };
  });
}

/** Applies events in order, a batch at a time. */
function patcher(queryKey: QueryKey, belongs: (approval: Approval) => boolean): (event: Event) => void {
  const waiting: Event[] = [];
  let done = Promise.resolve();
  return (event) => {
    if (!event.type.startsWith('approval.') || waiting.push(event) > 1) return;
    done = done.then(() => patch(queryKey, waiting.splice(0), belongs)).catch(() => refreshQuery(queryKey));
  };
}

/** The pending approvals, newest first. Each event changes its own row, so a long list is not read again for it. */
export function usePending(source: string | undefined, mine: boolean) {
  const { member } = useMe();
  const queryKey = useMemo(() => ['pending', source, mine], [source, mine]);
  useEvents(
    useMemo(() => {
      const awaitsMe = (one: Approval): boolean =>
        !hasVoted(one, member) && [...one.approvers, ...(one.escalated_to ?? [])].includes(member);
      return patcher(
        queryKey,
        (one) => one.status === 'pending' && (source ?? one.source) === one.source && (!mine || awaitsMe(one)),
      );
    }, [queryKey, source, mine, member]),
  );
  return useLiveList(
    queryKey,
    (cursor) => tollgate.approvals.pending({ source, mine, cursor, limit: cursor ? LATER_PAGES : FIRST_PAGE }),
    () => false,
  );
}
