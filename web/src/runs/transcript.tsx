import './transcript.css';
import type { TranscriptEntry } from '../../../core/agents/schema.ts';
import { tollgate } from '../api/client.ts';
import { useLiveList } from '../api/queries.ts';
import { Status } from '../ui/badge.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { Json } from '../ui/json.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { More } from '../ui/table.tsx';
import { formatSpend, Prose, Text } from '../ui/text.tsx';

const LONG_TEXT = 600;
const SPEAKERS = { prompt: 'Prompt', reply: 'Model', call: 'Call' };

function Entry({ kind, status, text, tool, args, approval_id, error, spend }: TranscriptEntry) {
  const words = text && <Prose>{text}</Prose>;
  return (
    <li className="stack" data-kind={kind}>
      <small className="row wrap">
        <strong>{SPEAKERS[kind]}</strong>
        {tool && (
          <code>
            <Text>{tool}</Text>
          </code>
        )}
        {status !== 'succeeded' && <Status status={status} />}
        <span className="grow" />
        {spend && <span className="muted">{formatSpend(spend)}</span>}
        {approval_id && <a href={`#/approvals/${approval_id}`}>See the request</a>}
      </small>
      {args !== undefined && <Json label="Arguments" value={args} />}
      {error && (
        <Notice tone="bad">
          <Prose>{error}</Prose>
        </Notice>
      )}
      {text && (kind === 'call' || text.length > LONG_TEXT) ? (
        <div className="disclosures">
          <Disclosure
            summary={
              <span className="muted clip">
                <Text>{`${kind === 'call' ? 'The model was told: ' : ''}${text.slice(0, 200)}`}</Text>
              </span>
            }
          >
            {words}
          </Disclosure>
        </div>
      ) : (
        words
      )}
    </li>
  );
}

export function Transcript({ run_id, step_id, item }: { run_id: string; step_id: string; item?: number }) {
  const list = useLiveList(
    ['transcript', run_id, step_id, item],
    (cursor) => tollgate.runs.transcript(run_id, step_id, { cursor, item }),
    (event) => event.run_id === run_id,
  );
  return (
    <Loaded query={list}>
      {(entries) => (
        <>
          <ol className="transcript" aria-label="Transcript">
            {entries.map((entry) => (
              <Entry key={entry.index} {...entry} />
            ))}
          </ol>
          <More query={list} />
        </>
      )}
    </Loaded>
  );
}
