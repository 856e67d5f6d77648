import type { Query } from '@tanstack/react-query';
import { useEffect, useEffectEvent } from 'react';
import type { Event } from '../../../sdk/typescript/index.ts';
import { noticeSignOut, tollgate } from './client.ts';
import { queries } from './queries.ts';
import { createStore } from './store.ts';

const BURST_MS = 250;
const RETRY_MS = 1000;

export const connection = createStore<'connecting' | 'live' | 'lost'>('connecting');
const listeners = new Set<(event: Event) => void>();
const refreshing = new Map<Query, { again: boolean }>();
let cursor: string | undefined;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** The first event of a burst is answered at once, and the rest share a request. */
async function refresh(query: Query): Promise<void> {
  const underWay = refreshing.get(query);
  if (underWay) return void (underWay.again = true);
  const turn = { again: true };
  refreshing.set(query, turn);
  while (turn.again) {
    // An answer that is already on its way may be older than the event.
    if (query.state.fetchStatus === 'fetching') await Promise.allSettled([query.promise]);
    turn.again = false;
    await queries.invalidateQueries({ predicate: (one) => one === query });
    await sleep(BURST_MS);
  }
  refreshing.delete(query);
}

function refreshWhere(matches: (query: Query) => boolean | undefined): void {
  for (const query of queries.getQueryCache().getAll()) if (matches(query)) void refresh(query);
}

export const refreshQuery = (queryKey: readonly unknown[]): void =>
  queries
    .getQueryCache()
    .findAll({ queryKey })
    .forEach((query) => void refresh(query));

function onConnection(isConnected: boolean): void {
  connection.set(isConnected ? 'live' : 'lost');
  // What was read before the stream began may have changed since, and what failed in an outage may work now.
  if (isConnected) refreshWhere((query) => query.meta?.on !== undefined || query.state.status === 'error');
}

async function follow(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const event of tollgate.events.stream({ cursor }, signal, onConnection)) {
        cursor = String(event.seq);
        refreshWhere((query) => query.meta?.on?.(event));
        for (const listener of listeners) listener(event);
      }
    } catch (error) {
      noticeSignOut(error);
      // The page reads everything afresh when it connects, so it can go on from now.
      if ((error as { status?: number }).status === 410) cursor = undefined;
      connection.set('lost');
      await sleep(RETRY_MS);
    }
  }
}

/** The page's one stream. A browser allows six connections to a host, so a hidden tab gives its own up, and catches up later. */
export function useEventStream(): void {
  useEffect(() => {
    let following: AbortController | undefined;
    const adjust = (): void => {
      following?.abort();
      if (document.hidden) connection.set('connecting');
      else void follow((following = new AbortController()).signal);
    };
    adjust();
    const mounted = new AbortController();
    document.addEventListener('visibilitychange', adjust, { signal: mounted.signal });
    // A connection made on another network may be dead without saying so.
    addEventListener('online', adjust, { signal: mounted.signal });
    return () => {
      mounted.abort();
      following?.abort();
    };
  }, []);
}

/** Hears every event of the tenant, in order. Whatever must miss none also reloads when `connection` turns `live`. */
export function useEvents(listener: (event: Event) => void): void {
  const hear = useEffectEvent(listener);
  useEffect(() => {
    const added = (event: Event): void => hear(event);
    listeners.add(added);
    return () => void listeners.delete(added);
  }, []);
}
