import './sign-in.css';
import { useMutation } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { switchSession, tollgate } from '../api/client.ts';
import logo from '../assets/logo.svg';
import { Button } from '../ui/button.tsx';
import { Failure, Notice } from '../ui/states.tsx';

// In local storage, because a link usually opens in another tab.
const WANTED_KEY = 'tollgate.wanted';

function Doorway({ children }: { children: ReactNode }) {
  return (
    <main className="doorway">
      <title>Sign in · Tollgate</title>
      <div className="card stack">
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in to Tollgate</h1>
        {children}
      </div>
    </main>
  );
}

const WaysIn = () => (
  <>
    <p className="muted">You sign in with a link that works once. To get one:</p>
    <ul className="stack tight">
      <li>
        Send <code>/login</code> to Tollgate in chat.
      </li>
      <li>
        Run <code>tollgate login</code> in a terminal.
      </li>
      <li>Ask an admin.</li>
    </ul>
  </>
);

export function AskForLink({ hasEnded }: { hasEnded: boolean }) {
  const [path] = useLocation();
  useEffect(() => localStorage.setItem(WANTED_KEY, path), [path]);
  return (
    <Doorway>
      {hasEnded && <Notice tone="waiting">Your session has ended.</Notice>}
      <WaysIn />
      <p className="muted">You will then come back to this page.</p>
    </Doorway>
  );
}

/** It waits for a click, because mail and chat scanners open links and run their scripts. */
export function SpendLink({ secret: given, replaces }: { secret?: string; replaces?: string }) {
  const [, navigate] = useLocation();
  const [secret, setSecret] = useState(given);
  const signIn = useMutation({
    mutationFn: (link: string) => tollgate.sessions.signIn(link),
    onSuccess({ csrf_token }) {
      history.replaceState(null, '', `#${localStorage.getItem(WANTED_KEY) ?? '/approvals'}`);
      localStorage.removeItem(WANTED_KEY);
      switchSession(csrf_token);
    },
  });
  const { reset } = signIn;
  useEffect(() => {
    if (!given) return;
    setSecret(given);
    reset();
    navigate('/sign-in', { replace: true });
  }, [given, navigate, reset]);

  return (
    <Doorway>
      <Failure error={signIn.error} />
      {secret && !signIn.error ? (
        <>
          <p className="muted">
            This link signs this browser in{replaces && `, in place of ${replaces}`}. It works once.
          </p>
          <Button autoFocus variant="primary" busy={!signIn.isIdle} onClick={() => signIn.mutate(secret)}>
            Sign in
          </Button>
        </>
      ) : (
        <WaysIn />
      )}
      {replaces && <a href="#/approvals">Carry on as {replaces}</a>}
    </Doorway>
  );
}
