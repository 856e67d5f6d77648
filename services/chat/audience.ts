import type { ApprovalState } from '../../core/approvals/schema.ts';
import { soleReaderOf } from '../../core/chat/authority.ts';
import type { Destination } from '../../core/chat/posts.ts';
import { cardDestinations, findRoute, getRoutedDestinations, isDirectChat } from '../../core/chat/routing.ts';
import type { Config } from '../../core/config/schema.ts';
import type { RunSummary } from '../../core/runs/schema.ts';
import type { Queries } from '../../store/transaction.ts';
import { Visibility } from '../members/visibility.ts';
import { progressKey } from './board.ts';

/** A loop's approvals share their route, so the first ones of a run stand for all. */
const APPROVAL_SAMPLE_SIZE = 200;

/** What may be posted to `destination`: what its member may read if it is a direct chat, or else unrestricted content. */
export const getChatVisibility = (config: Config, queries: Queries, destination: Destination): Visibility =>
  new Visibility(config, queries, soleReaderOf(config, destination) ?? null);

export async function loadCardDestinations(
  config: Config,
  queries: Queries,
  approval: ApprovalState,
): Promise<Destination[]> {
  const isRestricted = !(await new Visibility(config, queries, null).mayReadApproval(approval));
  return cardDestinations(config, approval, isRestricted);
}

/**
 * Whether `channels.routes` allows a run's result in `destination`. A direct chat is always allowed. A shared chat is
 * allowed if it gets the run's cards, or if `/run` was typed in it and no route sends those cards elsewhere.
 */
export async function isRunRoutedTo(
  config: Config,
  queries: Queries,
  { id, automation }: Pick<RunSummary, 'id' | 'automation'>,
  destination: Destination,
  isFollowedThere?: boolean,
): Promise<boolean> {
  if (isDirectChat(destination) || (isFollowedThere && config.channels.routes.length === 0)) return true;
  const approvals = await queries.approvals.listByRun(id, APPROVAL_SAMPLE_SIZE);
  const subjects = approvals.map(({ tool, terms }) => ({ automation, tool, risk: terms.risk }));
  const routes = (subjects.length > 0 ? subjects : [{ automation }]).map((subject) => findRoute(config, subject));
  const destinations =
    approvals.length > 0
      ? approvals.flatMap((approval) => cardDestinations(config, approval, false))
      : getRoutedDestinations(config, routes[0]);
  if (destinations.includes(destination)) return true;
  if (routes.some((route) => route !== undefined)) return false;
  return isFollowedThere ?? (await queries.posts.destinations({ key: progressKey(id) })).includes(destination);
}
