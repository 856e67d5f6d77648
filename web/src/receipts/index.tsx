import { useLocation, useRoute } from 'wouter';
import { Segments } from '../ui/field.tsx';
import { Page } from '../ui/page.tsx';
import { Chain } from './chain.tsx';
import { Requests } from './requests.tsx';

const VIEWS = { '/receipts': 'Decisions', '/receipts/slack': 'Slack requests', '/receipts/requests': 'All requests' };

export default function Receipts() {
  const [path, navigate] = useLocation();
  const run_id = useRoute('/receipts/run/:id')[1]?.id;
  const view = Object.hasOwn(VIEWS, path) ? (path as keyof typeof VIEWS) : '/receipts';
  return (
    <Page
      title="Receipts"
      lead="The signed, hash-chained record of every decision."
      actions={<Segments label="View" options={VIEWS} value={view} onChange={navigate} />}
    >
      {view === '/receipts' ? (
        <Chain run_id={run_id} />
      ) : (
        <Requests platform={view === '/receipts/slack' ? 'slack' : undefined} />
      )}
    </Page>
  );
}
