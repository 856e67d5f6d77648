import { CircleAlert, CircleCheck, Info, LoaderCircle, SearchX, TriangleAlert } from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { explain, problemOf } from '../api/client.ts';
import type { Tone } from './badge.tsx';
import { Prose } from './text.tsx';

const ICONS = { quiet: Info, accent: Info, good: CircleCheck, waiting: TriangleAlert, bad: CircleAlert };

export function Notice({
  tone = 'quiet',
  role,
  children,
}: {
  tone?: Tone;
  role?: 'alert' | 'status';
  children: ReactNode;
}) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice tone-${tone}`} role={role}>
      <Icon />
      <div className="grow">{children}</div>
    </div>
  );
}

/** Why an action failed, if it did. */
export const Failure = ({ error }: { error: unknown }) =>
  error ? (
    <Notice tone="bad" role="alert">
      <Prose>{explain(error)}</Prose>
    </Notice>
  ) : null;

export const Loading = () => (
  <div className="loading" role="status">
    <LoaderCircle className="spin" /> Loading
  </div>
);

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  children: ReactNode;
  action?: ReactNode;
}

export const Empty = ({ icon: Icon, title, children, action }: EmptyProps) => (
  <div className="state">
    <Icon />
    <h2>{title}</h2>
    <p>{children}</p>
    {action}
  </div>
);

export function ErrorState({ error, retry }: { error: unknown; retry: () => unknown }) {
  if (problemOf(error)?.status === 404) {
    return (
      <Empty icon={SearchX} title="Not found">
        {explain(error)} Check the link, or pick from the list.
      </Empty>
    );
  }
  const action = (
    <button className="button" onClick={retry}>
      Try again
    </button>
  );
  return (
    <Empty icon={CircleAlert} title="This could not be loaded" action={action}>
      <span role="alert">{explain(error)}</span>
    </Empty>
  );
}

export interface Loadable<T> {
  data: T | undefined;
  error: unknown;
  refetch: () => unknown;
}

/** What has loaded stays on screen through an outage, which the shell announces. */
export function Loaded<T>({ query, children }: { query: Loadable<T>; children: (data: T) => ReactNode }) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorState error={query.error} retry={() => query.refetch()} /> : <Loading />;
}
