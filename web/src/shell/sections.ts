import {
  Activity,
  BookOpen,
  KeyRound,
  MessagesSquare,
  Network,
  ReceiptText,
  ShieldCheck,
  Sparkles,
  Target,
  Workflow,
} from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import { lazy } from 'react';
import type { ComponentType } from 'react';
import { Inbox } from '../approvals/inbox.tsx';

export interface Section {
  /** It gets this path and all below it. */
  path: string;
  page: ComponentType;
  /** Its entry in the navigation, and the key that follows `g` to reach it. */
  link?: { label: string; icon: LucideIcon; key: string; group: string };
}

/** Only the inbox is in the first download. */
export const SECTIONS: Section[] = [
  { path: '/approvals', page: Inbox, link: { label: 'Approvals', icon: ShieldCheck, key: 'a', group: 'Decide' } },
  {
    path: '/grants',
    page: lazy(() => import('../grants/index.tsx')),
    link: { label: 'Grants', icon: KeyRound, key: 'n', group: 'Decide' },
  },
  {
    path: '/automations',
    page: lazy(() => import('../automations/index.tsx')),
    link: { label: 'Automations', icon: Workflow, key: 'u', group: 'Build' },
  },
  {
    path: '/orchestrations',
    page: lazy(() => import('../orchestrations/index.tsx')),
    link: { label: 'Orchestrations', icon: Network, key: 'o', group: 'Build' },
  },
  {
    path: '/planner',
    page: lazy(() => import('../planner/index.tsx')),
    link: { label: 'Planner', icon: Sparkles, key: 'p', group: 'Build' },
  },
  {
    path: '/knowledge',
    page: lazy(() => import('../knowledge/index.tsx')),
    link: { label: 'Knowledge base', icon: BookOpen, key: 'k', group: 'Build' },
  },
  {
    path: '/runs',
    page: lazy(() => import('../runs/index.tsx')),
    link: { label: 'Runs', icon: Activity, key: 'r', group: 'Watch' },
  },
  {
    path: '/goals',
    page: lazy(() => import('../goals/index.tsx')),
    link: { label: 'Goals', icon: Target, key: 'l', group: 'Watch' },
  },
  {
    path: '/channels',
    page: lazy(() => import('../channels/index.tsx')),
    link: { label: 'Channels', icon: MessagesSquare, key: 'c', group: 'Watch' },
  },
  {
    path: '/receipts',
    page: lazy(() => import('../receipts/index.tsx')),
    link: { label: 'Receipts', icon: ReceiptText, key: 'e', group: 'Watch' },
  },
  { path: '/sessions', page: lazy(() => import('../session/index.tsx')) },
];
