import { diffLines } from 'diff';
import { useMemo } from 'react';
import { plainLines } from '../../../core/visible.ts';

const GIVE_UP_MS = 200;

/** Two texts, line by line. Where comparing them would take too long, all of one replaces all of the other. */
export default function Diff({ label, before, after }: { label: string; before: string; after: string }) {
  const changes = useMemo(() => {
    const [from, to] = [`${plainLines(before.trimEnd())}\n`, `${plainLines(after.trimEnd())}\n`];
    return (
      diffLines(from, to, { timeout: GIVE_UP_MS }) ?? [
        { value: from, added: false, removed: true },
        { value: to, added: true, removed: false },
      ]
    );
  }, [before, after]);
  return (
    <figure className="code">
      <figcaption>{label}</figcaption>
      <pre>
        {changes.map(({ value, added, removed }, index) => {
          const [Tag, sign] = added
            ? (['ins', '+'] as const)
            : removed
              ? (['del', '−'] as const)
              : (['span', ' '] as const);
          return <Tag key={index}>{value.replace(/.*\n/g, (line) => `${sign} ${line}`)}</Tag>;
        })}
      </pre>
    </figure>
  );
}
