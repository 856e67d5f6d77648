import type { ReactNode } from 'react';
import { sentence } from './text.tsx';

export type Tone = 'quiet' | 'accent' | 'good' | 'waiting' | 'bad';

export const Badge = ({ tone = 'quiet', children }: { tone?: Tone; children: ReactNode }) => (
  <span className={`badge tone-${tone}`}>{children}</span>
);

const STATUSES: [Tone, string[]][] = [
  ['good', ['succeeded', 'approved', 'completed', 'published', 'valid', 'granted', 'answered', 'ready', 'applied']],
  ['accent', ['running', 'planning', 'working', 'active', 'reworked', 'superseded']],
  [
    'waiting',
    [
      'pending',
      'waiting',
      'retrying',
      'paused',
      'suspended',
      'awaiting_transition',
      'needs_approval',
      'incomplete',
      'clarifying',
      'stale',
    ],
  ],
  ['bad', ['failed', 'rejected', 'denied', 'blocked', 'invalid']],
];

/** A status has the same colour wherever it appears. */
export const toneOf = (status: string): Tone => STATUSES.find(([, all]) => all.includes(status))?.[0] ?? 'quiet';

export const Status = ({ status }: { status: string }) => <Badge tone={toneOf(status)}>{sentence(status)}</Badge>;

export const RiskBadge = ({ risk }: { risk: string }) => (
  <Badge tone={risk === 'high' ? 'bad' : 'quiet'}>{sentence(risk)} risk</Badge>
);

export function Meter({ label, used, limit }: { label: string; used: number; limit: number }) {
  const share = Math.min(1, used / limit);
  const tone = share >= 1 ? 'bad' : share >= 0.8 ? 'waiting' : 'accent';
  return (
    <div className={`meter tone-${tone}`} role="meter" aria-label={label} aria-valuenow={Math.round(share * 100)}>
      <div style={{ width: `${share * 100}%` }} />
    </div>
  );
}
