import {
  MutationCache,
  QueryCache,
  QueryClient,
  replaceEqualDeep,
  useInfiniteQuery,
  useQuery,
} from '@tanstack/react-query';
import type { QueryKey, UseQueryResult } from '@tanstack/react-query';
import { hasExactNumber } from '../../../core/exact-json.ts';
import type { Event, Page } from '../../../sdk/typescript/index.ts';
import { noticeSignOut, problemOf } from './client.ts';

/** Which events may have changed a query's answer. */
export type Cause = (event: Event) => boolean;

declare module '@tanstack/react-query' {
  interface Register {
    queryMeta: { on?: Cause };
  }
}

/** `anyOf('run', 'approval.requested')`: whole families, or single types. */
export const anyOf =
  (...kinds: string[]): Cause =>
  ({ type }) =>
    kinds.some((kind) => type === kind || type.startsWith(`${kind}.`));

const isRefusal = (error: unknown): boolean => Math.floor((problemOf(error)?.status ?? 0) / 100) === 4;

export const queries = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    // The event stream says when to ask again. The browser's idea of "offline" is no guide to a server on this machine.
    queries: {
      networkMode: 'always',
      refetchOnWindowFocus: false,
      // The library's copy would turn an exact number into a plain object.
      structuralSharing: (previous, next) =>
        hasExactNumber(next) || hasExactNumber(previous) ? next : replaceEqualDeep(previous, next),
      retry: (failures, error) => failures < 1 && !isRefusal(error),
    },
    // Never queued: a decision is sent when it is made, or not at all.
    mutations: { networkMode: 'always' },
  },
});

/** A query that is asked again after each event that `on` accepts, and after each reconnection. */
export const useLive = <T>(queryKey: QueryKey, queryFn: () => Promise<T>, on?: Cause): UseQueryResult<T> =>
  useQuery({ queryKey, queryFn, meta: { on } });

/** The same for a list that comes in pages. Its `data` is every item so far. */
export const useLiveList = <T>(queryKey: QueryKey, pageAt: (cursor?: string) => Promise<Page<T>>, on?: Cause) =>
  useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => pageAt(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    select: itemsOf<T>,
    structuralSharing: false,
    meta: { on },
  });

const itemsOf = <T>({ pages }: { pages: Page<T>[] }): T[] => pages.flatMap(({ items }) => items);
