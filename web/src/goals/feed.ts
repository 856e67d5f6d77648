import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import type { Event } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { connection, refreshQuery, useEvents } from '../api/live.ts';
import { queries, useLive } from '../api/queries.ts';
import { useSettled } from '../ui/settled.ts';
import { allOf } from '../orchestrations/queries.ts';

const POLL_MS = 3000;
const SCRUB_MS = 40;
/** Steps and calls are many, and are shown with their run. */
const TOLD = 'goal.*,run.*,budget.*,approval.*,wait.*';

/** A part of a goal, asked for again after each of the goal's events. */
export const useGoalPart = <T>(id: string, part: string, read: (id: string) => Promise<T>) =>
  useLive(
    ['goal', id, part],
    () => read(id),
    ({ goal_id }) => goal_id === id,
  );

/** The goal's history, from the store and never from the stream. Each read goes on from the last, so it has no holes. */
export const useLog = (id: string) =>
  useQuery({
    queryKey: ['goal', id, 'log'],
    async queryFn({ queryKey }) {
      const known = queries.getQueryData<Event[]>(queryKey) ?? [];
      const after = known.at(-1)?.seq.toString();
      const later = await allOf(({ cursor = after, limit }) =>
        tollgate.goals.events(id, { type: TOLD, cursor, limit }),
      );
      return later.length > 0 ? known.concat(later) : known;
    },
    meta: { on: ({ goal_id }) => goal_id === id },
    structuralSharing: false,
  });

/** The goal as the server replays it up to an event. The past does not change, so each moment is asked for once. */
export function usePastState(id: string, seq?: number) {
  const cursor = useSettled(seq, SCRUB_MS);
  return useQuery({
    queryKey: ['goal-past', id, cursor],
    queryFn: () => tollgate.goals.state(id, { cursor }),
    enabled: cursor !== undefined,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  });
}

/**
 * Reads the goal afresh when the stream skips a number, and polls while there is no stream. Gives how many events were
 * skipped. A goal's own numbers have gaps by nature, so it watches all of the tenant's.
 */
export function useCatchUp(id: string): number {
  const [missed, setMissed] = useState(0);
  const last = useRef<number>(undefined);
  useEvents(({ seq }) => {
    const expected = (last.current ?? seq - 1) + 1;
    last.current = seq;
    if (seq === expected) return;
    setMissed((before) => before + Math.max(0, seq - expected));
    refreshQuery(['goal', id]);
  });
  const isLive = connection.use() === 'live';
  useEffect(() => {
    if (isLive) return undefined;
    const timer = setInterval(() => document.hidden || refreshQuery(['goal', id]), POLL_MS);
    return () => clearInterval(timer);
  }, [id, isLive]);
  return missed;
}
