import { randomUUID } from 'node:crypto';
import type { Tollgate } from '../../../sdk/typescript/index.ts';
import type { parlour } from '../../conversations/scene.ts';

/** One member for each role. `owner` is a second operator, who makes what the routes act on. */
export const MEMBERS = ['agent', 'viewer', 'approver', 'operator', 'owner', 'admin'];
export const from = (least: string) => MEMBERS.slice(MEMBERS.indexOf(least));

export type Scene = ReturnType<typeof parlour> & { owner: Tollgate };

/** A request that would succeed. Other keys fill the path. */
export interface Target {
  query?: Record<string, string>;
  body?: object;
  /** Something that a list holds. */
  listed?: string;
  [parameter: string]: unknown;
}

export interface Rule {
  /** The others get a 403, or a 404 if it is hidden from them. */
  serves: string[];
  /** Those who must not learn that the target exists. A list that serves them leaves it out. */
  hides?: string[];
  target?: (scene: Scene) => Target | Promise<Target>;
}

export type Rules = Record<string, Rule>;

/** One rule for several operation ids. */
export const each = (ids: string, rule: Rule): Rules => Object.fromEntries(ids.split(/\s+/).map((id) => [id, rule]));

export const EVERYONE = { serves: MEMBERS };
export const READERS = { serves: from('viewer') };
export const DECIDERS = { serves: from('approver') };
export const OPERATORS = { serves: from('operator') };
export const ADMINS = { serves: ['admin'] };
/** An agent reads only what it started. */
export const READERS_ALONE_SEE = { ...READERS, hides: ['agent'] };
export const AGENTS_LIST_THEIR_OWN = { ...EVERYONE, hides: ['agent'] };

/** Made once, for requests that change nothing. */
export function shared<Made>(make: (scene: Scene) => Promise<Made>) {
  let made: Promise<Made>;
  return (scene: Scene) => (made ??= make(scene));
}

/** The same target, with more said. */
export const plus =
  (make: (scene: Scene) => Promise<Target>, more: Target | ((made: any) => Target)) => async (scene: Scene) => {
    const made = await make(scene);
    return { ...made, ...(typeof more === 'function' ? more(made) : more) };
  };

export const listing = (make: (scene: Scene) => Promise<Target>) =>
  plus(make, ({ id, name }) => ({ listed: id ?? name }));

export const freshName = () => `n-${randomUUID().slice(0, 8)}`;
