import { ChevronRight } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { ReactNode } from 'react';

/** Its content is drawn, and loads, only while it is open. Put a list of them in a `.disclosures`. */
export function Disclosure({
  summary,
  startsOpen = false,
  children,
}: {
  summary: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}) {
  const [isOpen, setOpen] = useState(startsOpen);
  useEffect(() => {
    if (startsOpen) setOpen(true);
  }, [startsOpen]);
  return (
    <details
      className="disclosure"
      open={isOpen}
      onToggle={({ target, currentTarget }) => target === currentTarget && setOpen(currentTarget.open)}
    >
      <summary className="row">
        <ChevronRight />
        {summary}
      </summary>
      {isOpen && <div className="stack tight">{children}</div>}
    </details>
  );
}
