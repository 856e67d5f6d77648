import { ChevronLeft, ChevronRight, Pause, Play, Radio } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import type { Event } from '../../../sdk/typescript/index.ts';
import { Button } from '../ui/button.tsx';
import { Text } from '../ui/text.tsx';
import { formatMoment, Time } from '../ui/time.tsx';
import { tell } from './story.ts';

interface Props {
  log: Event[];
  /** The position in the log that is being replayed. Undefined is now. */
  moment?: number;
  onMoment: (moment?: number) => void;
}

const PLAY_MS = 600;
const PAGE = 50;

export function Scrubber({ log, moment, onMoment }: Props) {
  const [isPlaying, setPlaying] = useState(false);
  const last = log.length - 1;
  const at = moment ?? last;
  const event = log[at];
  function go(to?: number): void {
    setPlaying(false);
    onMoment(to === undefined || to >= last ? undefined : Math.max(0, to));
  }
  const advance = useEffectEvent(() => (at + 1 >= last ? go() : onMoment(at + 1)));
  useEffect(() => {
    if (!isPlaying) return undefined;
    const timer = setInterval(() => advance(), PLAY_MS);
    return () => clearInterval(timer);
  }, [isPlaying]);
  if (!event) return <div className="scrubber" />;

  const { text } = tell(event);
  return (
    <div className="scrubber" role="group" aria-label="Replay" data-past={moment !== undefined}>
      <div className="row">
        <Button
          small
          variant="ghost"
          icon={isPlaying ? Pause : Play}
          aria-label={isPlaying ? 'Stop the replay' : 'Play the replay'}
          onClick={() => {
            setPlaying(!isPlaying);
            onMoment(moment ?? 0);
          }}
        />
        <Button small variant="ghost" icon={ChevronLeft} aria-label="Previous event" onClick={() => go(at - 1)} />
        <input
          className="grow"
          type="range"
          aria-label="Moment"
          aria-valuetext={`Event ${at + 1} of ${log.length}: ${text}`}
          min={0}
          max={last}
          value={at}
          onChange={({ target }) => go(target.valueAsNumber)}
        />
        <Button small variant="ghost" icon={ChevronRight} aria-label="Next event" onClick={() => go(at + 1)} />
        <Button
          small
          variant={moment === undefined ? 'ghost' : 'primary'}
          icon={Radio}
          aria-pressed={moment === undefined}
          onClick={() => go()}
        >
          Now
        </Button>
      </div>
      <small className="row">
        <span className="grow clip">
          <Text>{text}</Text>
        </span>
        <span className="muted">
          {(at + 1).toLocaleString('en')} of {log.length.toLocaleString('en')}
          <span className="when"> · {formatMoment(event.at)}</span>
        </span>
      </small>
    </div>
  );
}

/** Newest first, and never more than was asked for, however long the goal has run. */
export function Timeline({ log, moment, onMoment }: Props) {
  const [limit, setLimit] = useState(PAGE);
  const at = moment ?? log.length - 1;
  const end = at >= log.length - limit ? log.length : at + PAGE / 5;
  const start = Math.max(0, end - limit);
  const rows = log.slice(start, end).map((event, offset) => ({ event, index: start + offset, ...tell(event) }));
  return (
    <>
      <ol className="story" aria-label="Events">
        {rows.reverse().map(({ event, index, text, tone }) => (
          <li key={event.seq}>
            <button
              className={`tone-${tone}`}
              aria-current={index === moment}
              data-ahead={index > at}
              onClick={() => onMoment(index === log.length - 1 ? undefined : index)}
            >
              <span className="grow">
                <Text>{text}</Text> {event.actor && <span className="muted">by {event.actor}</span>}
              </span>
              <small className="muted">
                <Time at={event.at} />
              </small>
            </button>
          </li>
        ))}
      </ol>
      {start > 0 && <Button onClick={() => setLimit(limit + PAGE)}>Show earlier events</Button>}
    </>
  );
}
