import { DAY, readSchedule } from './schedules.ts';
import type { Reading } from './schedules.ts';

const UNIT = `(?:${DAY}|(?:min(?:ute)?|hour|(?:week|work)?day|week(?:end)?|month|quarter|year|fortnight|morning|afternoon|evening|night)s?)`;
const EVERY = String.raw`(?:every|each) (?:[\w-]+ ){0,2}?${UNIT}`;
const ON_DAYS = '(?:on )?(?:weekdays|weekends|(?:sun|mon|tues|wednes|thurs|fri|satur)days)';
const ADVERB = '(?:hourly|daily|nightly|weekly|monthly)';
const CLOCK = String.raw`(?:at \d|\d ?[ap]\.?m\b|\d:\d\d)`;

/** An adverb alone is not enough: "the weekly report" repeats nothing. */
const RECURS = new RegExp(
  String.raw`\b(?:${EVERY}|${ON_DAYS})\b(?!['’]s)|\b${ADVERB}(?: at | on (?:the |${DAY}\b)|[.!]?$)|^${ADVERB}[,:]`,
  'i',
);

/** Words that may change a schedule. Outside the part that was understood, any of them means that it was not. */
const QUALIFIES = new RegExp(
  String.raw`\b(?:except|excluding|unless|until|till|starting|beginning|between|twice|holidays?|noon|midnight|${EVERY}|(?:sun|mon|tues|wednes|thurs|fri|satur)days?|week(?:day|end)s?)\b|${CLOCK}`,
  'i',
);

const LONGEST_SCHEDULE = 16;

/** Whether a text speaks of something that happens again and again. */
export const recurs = (text: string): boolean => RECURS.test(text);

export interface Request {
  goal: string;
  /** The words of the schedule and what they mean, if they are understood. */
  phrase?: string;
  reading?: Reading;
}

const tidy = (goal: string): string =>
  goal.replace(/^[\s,:;.–-]+|[\s,:;–-]+$/g, '').replace(/^(?:(?:can|could|would|will) you |please )+/i, '');

/** Splits a request into what to do, and when. The schedule may stand anywhere in it. */
export function readRequest(text: string): Request {
  const whole = readSchedule(text);
  if (whole) return { goal: '', phrase: text, reading: whole };
  const found = RECURS.exec(text);
  if (!found) return { goal: tidy(text) };

  const words = [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => ({ from: index, to: index + word.length }));
  const cue = words.findIndex(({ to }) => to > found.index);
  const spans = words
    .slice(Math.max(0, cue - LONGEST_SCHEDULE), cue + 1)
    .flatMap(({ from }) => words.slice(cue, cue + LONGEST_SCHEDULE).map(({ to }) => ({ from, to })));
  for (const { from, to } of spans.sort((a, b) => b.to - b.from - (a.to - a.from))) {
    const [before, phrase, after] = [text.slice(0, from), text.slice(from, to).replace(/\?$/, ''), text.slice(to)];
    const reading = hasCleanEdges(phrase) ? readSchedule(phrase) : undefined;
    if (!reading) continue;
    const goal = tidy(`${before.trim()} ${after.trim()}`);
    if (isWholeSchedule(before, phrase, after) && !QUALIFIES.test(goal)) return { goal, phrase, reading };
    break;
  }
  // A first clause that is about time is no part of the goal, even when it is not understood.
  const [, clause = '', rest = ''] = /^([^,]*),(.*)$/s.exec(text) ?? [];
  return { goal: tidy(found.index === 0 && recurs(clause) ? rest : text) };
}

/** Small words and bare numbers at its edges belong to the goal: "every day, 5 jokes". */
const hasCleanEdges = (phrase: string): boolean =>
  !/^(?:the|of|in(?! the )|\d+)\s|\s(?:the|of|in|on|every|each)[,.]?$|(?<!\b(?:at|and)) \d+[,.]?$|,\s+\d+\S*$/i.test(
    phrase,
  );

const LEADS_IN =
  /\b(?:first|second|third|fourth|last|other|not|almost|times|past|half|quarter(?: to)?)(?: \w+ of)?\s*$/i;
const RUNS_ON =
  /^\s*(?:in|for|from|but|and|or|of|after|before|during|if|when|past|fifteen|twenty|thirty|forty|fifty|\d+)\b/i;
const NAMES_A_ZONE = /^\s*(?:[A-Z]{2,4}\b|[A-Z]\w+,|(?:[A-Z]\w+ ){1,2}[Tt]ime\b|\w+ time\b)/;
const ASIDE = /^\s*(?:in|for(?! each| every)|from|but|after|before|during)\b[^,]*,/i;

/** The words around it may go on about time in ways that the grammar lacks: "at 9 Berlin time", "in March". */
const isWholeSchedule = (before: string, phrase: string, after: string): boolean =>
  !LEADS_IN.test(before) && !NAMES_A_ZONE.test(after) && !(/[,:;.]$/.test(phrase) ? ASIDE : RUNS_ON).test(after);

const STATEMENT =
  /^(?:(?:i|we)\b(?!(?:['’]d| would)? (?:want|need|like)\b)|(?:he|she|it|they|there|the|this|that|my|our|your|is|are|do|does|did)\b)/i;

/** Whether a message is plainly an order to repeat something, and no remark such as "I swim on Mondays". */
export function ordersRecurrence(text: string): boolean {
  if (!recurs(text)) return false;
  const { goal, reading } = readRequest(text);
  return (reading !== undefined || RECURS.exec(text)?.index === 0) && !STATEMENT.test(goal);
}
