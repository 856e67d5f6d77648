import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useRoute } from 'wouter';
import { session, tollgate } from '../api/client.ts';
import { anyOf } from '../api/queries.ts';
import { Loaded } from '../ui/states.tsx';
import { Me } from './abilities.ts';
import { AskForLink, SpendLink } from './sign-in.tsx';

export function SessionGate({ children }: { children: ReactNode }) {
  const state = session.use();
  const [, link] = useRoute('/sign-in/:secret?');
  const me = useQuery({
    queryKey: ['me'],
    queryFn: () => tollgate.sessions.abilities(),
    enabled: state === 'open',
    // A restart may change the role too, and a reconnection follows it.
    meta: { on: anyOf('config.reloaded') },
  });
  if (link) return <SpendLink secret={link.secret} replaces={state === 'open' ? me.data?.member : undefined} />;
  if (state !== 'open') return <AskForLink hasEnded={state === 'ended'} />;
  return <Loaded query={me}>{(abilities) => <Me value={abilities}>{children}</Me>}</Loaded>;
}
