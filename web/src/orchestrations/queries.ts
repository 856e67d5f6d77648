import { everyItem } from '../../../sdk/typescript/client.ts';
import type { Page } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { anyOf, useLive } from '../api/queries.ts';
import type { Cause } from '../api/queries.ts';

export async function allOf<Item>(
  list: (query: { limit: number; cursor?: string }) => Promise<Page<Item>>,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of everyItem((cursor) => list({ limit: 500, cursor }))) items.push(item);
  return items;
}

export const changesTo =
  (name: string): Cause =>
  ({ type, data }) =>
    type.startsWith('orchestration.') && data.name === name;

/** Its health also depends on the automations that it names. */
export const changesAround =
  (name: string): Cause =>
  (event) =>
    changesTo(name)(event) || event.type === 'automation.saved';

export const useOrchestrations = () =>
  useLive(['orchestrations'], () => allOf(tollgate.orchestrations.list), anyOf('orchestration'));

export const useAutomations = () =>
  useLive(['automations', 'all'], () => allOf(tollgate.automations.list), anyOf('automation'));

export const useComparison = (name: string, from?: number, to?: number) =>
  useLive(
    ['orchestration', name, 'compare', from, to],
    async () => (from ? (await tollgate.orchestrations.compare(name, { from, to })).changes : []),
    changesTo(name),
  );

export const studioLink = (name: string): string => `#/orchestrations/${name}`;
