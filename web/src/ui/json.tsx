import { useMemo, useState } from 'react';
import type { ReactNode } from 'react';
import { visibleJson } from '../../../core/visible.ts';
import { Button, CopyButton } from './button.tsx';
import { Notice } from './states.tsx';
import { count } from './text.tsx';

const SHOWN_CHARACTERS = 20_000;
const TOKEN = /("(?:[^"\\]|\\.)*"?:?|-?\d[\d.eE+-]*|true|false|null)/;

/** An escape that stands for a hidden character is marked. One that was merely typed has a doubled backslash. */
const withEscapes = (text: string): ReactNode[] =>
  text.split(/(\\u[\da-f]{4}|\\\\)/).map((part, index) =>
    index % 2 === 1 && part.length > 2 ? (
      <mark key={index} title="A hidden character">
        {part}
      </mark>
    ) : (
      part
    ),
  );

const kindOf = (token: string): string => (!token.startsWith('"') ? 'value' : token.endsWith(':') ? 'key' : 'string');

const coloured = (text: string): ReactNode[] =>
  text.split(TOKEN).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className={kindOf(part)}>
        {withEscapes(part)}
      </span>
    ),
  );

/** A value exactly as it is, with nothing hidden. A cut is always marked. */
export function Json({ label, value }: { label: ReactNode; value: unknown }) {
  const [isWhole, setWhole] = useState(false);
  const text = useMemo(() => visibleJson(value ?? null), [value]);
  const start = useMemo(() => coloured(text.slice(0, SHOWN_CHARACTERS)), [text]);
  const rest = text.slice(SHOWN_CHARACTERS);
  return (
    <figure className="code">
      <figcaption>
        <span className="grow">{label}</span>
        <CopyButton text={text} label="Copy as JSON" />
      </figcaption>
      {rest && !isWhole && (
        <Notice tone="waiting">
          <div className="row wrap">
            <span className="grow">This is cut: {count(rest.length, 'more character')} follow.</span>
            <Button small onClick={() => setWhole(true)}>
              Show all
            </Button>
          </div>
        </Notice>
      )}
      <pre>
        {start}
        {rest && (isWhole ? rest : '…')}
      </pre>
    </figure>
  );
}
