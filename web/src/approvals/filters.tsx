import { Search } from 'lucide-react';
import { useRef } from 'react';
import type { ReactNode } from 'react';
import type { Approval } from '../../../sdk/typescript/index.ts';
import { Segments } from '../ui/field.tsx';
import { useKeys } from '../ui/keys.ts';
import { gistOf, SOURCES } from './kinds.ts';

export const NO_FILTER = { mine: false, source: '', risk: '', words: '' };
type Filter = typeof NO_FILTER;

/** The part of a filter that the server does not apply. */
export function matcher({ risk, words }: Filter): (approval: Approval) => boolean {
  const wanted = words.toLowerCase().split(/\s+/).filter(Boolean);
  const textOf = ({ id, title, tool, automation, run_id, goal_id, requested_by, agent, args }: Approval): string =>
    [id, title, tool, automation, run_id, goal_id, requested_by, agent, gistOf(args ?? '')].join(' ').toLowerCase();
  return (one) => (!risk || one.risk === risk) && wanted.every((word) => textOf(one).includes(word));
}

export function Filters({
  value,
  onChange,
  children,
}: {
  value: Filter;
  onChange: (filter: Filter) => void;
  children: ReactNode;
}) {
  const search = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => search.current?.focus() });
  const bind = (key: 'source' | 'risk' | 'words') => ({
    value: value[key],
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...value, [key]: target.value }),
  });
  return (
    <header className="stack tight">
      <div className="row">
        <div className="row grow">{children}</div>
        <Segments
          label="Whose"
          options={{ all: 'All', mine: 'Mine' }}
          value={value.mine ? 'mine' : 'all'}
          onChange={(whose) => onChange({ ...value, mine: whose === 'mine' })}
        />
      </div>
      <div className="search">
        <Search />
        <input
          ref={search}
          type="search"
          aria-label="Search"
          placeholder="Search title, tool, member or run"
          onKeyDown={({ key, currentTarget }) => ['Enter', 'Escape'].includes(key) && currentTarget.blur()}
          {...bind('words')}
        />
      </div>
      <div className="row">
        <select className="grow" aria-label="Source" {...bind('source')}>
          <option value="">Any source</option>
          {Object.entries(SOURCES).map(([source, { label }]) => (
            <option key={source} value={source}>
              {label}
            </option>
          ))}
        </select>
        <select className="grow" aria-label="Risk" {...bind('risk')}>
          <option value="">Any risk</option>
          <option value="high">High risk</option>
          <option value="normal">Normal risk</option>
          <option value="low">Low risk</option>
        </select>
      </div>
    </header>
  );
}
