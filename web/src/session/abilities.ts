import { createContext, use } from 'react';
import type { Capability } from '../../../core/members/roles.ts';
import type { Abilities } from '../../../core/sessions/schema.ts';

export const Me = createContext<Abilities | undefined>(undefined);

export function useMe(): Abilities {
  const me = use(Me);
  if (!me) throw new Error('Nobody is signed in.');
  return me;
}

/** Only decides what is offered. The server checks every request itself. */
export const useCan = (capability: Capability): boolean => useMe().capabilities.includes(capability);
