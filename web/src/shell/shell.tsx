import './shell.css';
import { Menu, WifiOff } from 'lucide-react';
import { Component, Fragment, Suspense, useRef, useState } from 'react';
import type { ReactNode } from 'react';
import { Redirect, useLocation } from 'wouter';
import { connection, useEventStream } from '../api/live.ts';
import logo from '../assets/logo.svg';
import { Button } from '../ui/button.tsx';
import { NoSuchPage } from '../ui/page.tsx';
import { ErrorState, Loading } from '../ui/states.tsx';
import { Toasts } from '../ui/toast.tsx';
import { Account } from './account.tsx';
import { SECTIONS } from './sections.ts';
import type { Section } from './sections.ts';
import { Shortcuts } from './shortcuts.tsx';

/** Catches a page that breaks, or whose script has gone because the server was upgraded. */
class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};
  static getDerivedStateFromError = (error: unknown) => ({ error });
  override render() {
    const { error } = this.state;
    return error ? <ErrorState error={error} retry={() => location.reload()} /> : this.props.children;
  }
}

function Navigation({ current, onLeave }: { current?: Section; onLeave: () => void }) {
  const links = SECTIONS.flatMap(({ path, link }) => (link ? [{ path, ...link }] : []));
  return (
    <nav id="sections" aria-label="Sections">
      {links.map(({ path, label, icon: Icon, group }, index) => (
        <Fragment key={path}>
          {group !== links[index - 1]?.group && <small className="muted">{group}</small>}
          <a href={`#${path}`} aria-current={path === current?.path ? 'page' : undefined} onClick={onLeave}>
            <Icon /> {label}
          </a>
        </Fragment>
      ))}
    </nav>
  );
}

export function Shell() {
  useEventStream();
  const [path] = useLocation();
  const [isOpen, setOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  const state = connection.use();
  const section = SECTIONS.find((one) => `${path}/`.startsWith(`${one.path}/`));
  if (path === '/') return <Redirect to="/approvals" replace />;

  return (
    <div className="shell" data-open={isOpen}>
      <header className="sidebar">
        <button className="skip button" onClick={() => main.current?.focus()}>
          Skip to the page
        </button>
        <div className="brand">
          <Button
            variant="ghost"
            icon={Menu}
            aria-label="Menu"
            aria-expanded={isOpen}
            aria-controls="sections"
            onClick={() => setOpen(!isOpen)}
          />
          <img src={logo} alt="" width={22} height={22} />
          <strong className="grow">Tollgate</strong>
          <small className="pulse" data-state={state}>
            {{ live: 'Live', connecting: 'Connecting', lost: 'Offline' }[state]}
          </small>
        </div>
        <Navigation current={section} onLeave={() => setOpen(false)} />
        <Shortcuts />
        <Account />
      </header>
      <main ref={main} tabIndex={-1}>
        {state === 'lost' && (
          <p className="outage tone-waiting" role="alert">
            <WifiOff /> Reconnecting. What you see may be out of date.
          </p>
        )}
        <Boundary key={section?.path}>
          <Suspense fallback={<Loading />}>{section ? <section.page /> : <NoSuchPage />}</Suspense>
        </Boundary>
      </main>
      <Toasts />
    </div>
  );
}
