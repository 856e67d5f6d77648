import { ChevronLeft, Compass } from 'lucide-react';
import { Fragment } from 'react';
import type { ReactNode } from 'react';
import { Empty } from './states.tsx';
import { Text } from './text.tsx';

interface PageProps {
  title: string;
  badge?: ReactNode;
  lead?: ReactNode;
  back?: { href: string; label: string };
  actions?: ReactNode;
  /** It fills the window and has no padding, for a canvas or panes that scroll by themselves. */
  full?: boolean;
  children: ReactNode;
}

export const Back = ({ href, label }: { href: string; label: string }) => (
  <a className="back" href={href}>
    <ChevronLeft /> {label}
  </a>
);

export const Page = ({ title, badge, lead, back, actions, full, children }: PageProps) => (
  <div className={full ? 'page full' : 'page'}>
    <title>{`${title} · Tollgate`}</title>
    <header>
      <div className="grow">
        {back && <Back {...back} />}
        <div className="row wrap">
          <h1 className="prose">
            <Text>{title}</Text>
          </h1>
          {badge}
        </div>
        {lead && <div className="muted">{lead}</div>}
      </div>
      {actions && <div className="row wrap">{actions}</div>}
    </header>
    {children}
  </div>
);

export const Section = ({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) => (
  <section className="stack tight" aria-label={title}>
    <div className="row wrap">
      <h2 className="grow">{title}</h2>
      {actions}
    </div>
    {children}
  </section>
);

/** Labels with their values. A value that is null, false or empty is left out. */
export const Facts = ({ of }: { of: Record<string, ReactNode> }) => (
  <dl className="facts">
    {Object.entries(of).map(
      ([label, value]) =>
        (Boolean(value) || value === 0) && (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ),
    )}
  </dl>
);

export const NoSuchPage = () => (
  <Page title="Not found">
    <Empty icon={Compass} title="There is no such page">
      Check the link, or go to <a href="#/approvals">the inbox</a>.
    </Empty>
  </Page>
);
