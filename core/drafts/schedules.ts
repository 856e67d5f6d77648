import type { DraftSchedule } from './schema.ts';

// A small grammar of schedules in English. A phrase is understood only if every word of it is, so nothing is guessed.

export type Reading =
  | { schedule: DraftSchedule; timezone?: string }
  /** It is a schedule, with something left open. */
  | { question: string; lacks?: 'time' | 'day'; timezone?: string };

const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];
export const DAY = '(?:(?:sun|mon|tues|wednes|thurs|fri|satur)days?|sun|mon|tues?|wed|thu(?:rs?)?|fri|sat)';
const TIME = String.raw`(?:noon|midday|midnight|\d{1,2}(?:[:.]\d\d)?(?: ?[ap]m| o'clock)?)`;
const NUMBERS = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten', 'eleven', 'twelve'];

const dayNumber = (word: string): number => DAYS.findIndex((day) => day.toLowerCase().startsWith(word.slice(0, 3)));
const inWords = (items: string[]): string => new Intl.ListFormat('en-GB').format(items);
const twoDigits = (number: number): string => String(number).padStart(2, '0');

/** Abbreviations such as EST or IST mean different things to different people, and are not taken. */
export function zoneNamed(name: string): string | undefined {
  if (!/^(utc|gmt|[a-z]+(\/[\w+-]+)+)$/i.test(name)) return undefined;
  try {
    return new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/** Takes parts out of a phrase, until it is seen whether anything is left. */
class Phrase {
  constructor(public rest: string) {}

  take(pattern: string): (string | undefined)[] | undefined {
    const found = new RegExp(`(?<=^| )(?:${pattern})(?= |$)`).exec(this.rest);
    if (found) this.rest = this.rest.replace(new RegExp(`(?<=^| )(?:${pattern})(?= |$)`), '|');
    return found ?? undefined;
  }

  get isSpent(): boolean {
    return /^(?:\||every|each|on|the|of|in| )*$/.test(this.rest);
  }
}

const normal = (text: string): string =>
  text
    .toLowerCase()
    .replace(/([ap])\.m\.?/g, '$1m')
    .replace(/[,;]|[.!:]+$/g, ' ')
    .replaceAll('’', "'")
    .replaceAll('&', 'and')
    .replace(/[a-z]+/g, (word) => String(NUMBERS.indexOf(word) + 1 || word))
    .replace(/\s+/g, ' ')
    .trim();

function takeDays(phrase: Phrase): number[] | undefined {
  if (phrase.take('weekdays?|(?:working|business|work) ?days?')) return [1, 2, 3, 4, 5];
  if (phrase.take('weekends|weekend days?')) return [0, 6];
  const [, from, to] = phrase.take(`(?:from )?(${DAY})(?: ?[-–] ?| to | through )(${DAY})`) ?? [];
  if (from && to) {
    const length = ((dayNumber(to) - dayNumber(from) + 7) % 7) + 1;
    return Array.from({ length }, (_, i) => (dayNumber(from) + i) % 7).sort((a, b) => a - b);
  }
  const [list] = phrase.take(`${DAY}(?: (?:and )?${DAY})*`) ?? [];
  return list ? [...new Set(list.match(new RegExp(DAY, 'g'))?.map(dayNumber))].sort((a, b) => a - b) : undefined;
}

/** Minutes after midnight. Undefined if there is no such time, or if it could be one of two. */
function minuteOf(time: string, part: string | undefined): number | undefined {
  if (!/^\d/.test(time)) return time === 'midnight' ? 0 : 720;
  const [, digits = '', minutes = '0', said] = /^(\d+)(?:[:.](\d+))? ?([ap]m)?/.exec(time) ?? [];
  const hour = Number(digits);
  if (hour > 23 || Number(minutes) > 59 || (said && (hour < 1 || hour > 12))) return undefined;
  // People who say "at 5" seldom mean the early morning, and "at night" spans both halves of the day.
  const isBare = !said && !digits.startsWith('0') && hour <= 12;
  if (isBare && (part ? (part === 'night' && hour < 7) || (hour === 12 && part !== 'afternoon') : hour < 7))
    return undefined;
  const half = said ?? (isBare && part ? (part === 'morning' ? 'am' : 'pm') : undefined);
  return (half ? (hour % 12) + (half === 'pm' ? 12 : 0) : hour) * 60 + Number(minutes);
}

const daysInWords = (days: number[]): string =>
  days.join() === '1,2,3,4,5' ? 'weekday' : inWords(days.map((day) => DAYS[day] ?? ''));

function interval(count: number, unit: string, days: number[] | undefined): DraftSchedule | undefined {
  const words = `every ${count === 1 ? unit : `${count} ${unit}s`}${days ? `, every ${daysInWords(days)}` : ''}`;
  const whole = unit === 'hour' ? 24 : 60;
  if (count === 0) return undefined;
  if (count >= whole || whole % count !== 0) return days ? undefined : { every: `${count}${unit.charAt(0)}`, words };
  const step = count === 1 ? '*' : `*/${count}`;
  return { cron: `${unit === 'hour' ? `0 ${step}` : `${step} *`} * * ${days?.join() ?? '*'}`, words };
}

/** Undefined unless all of `text` is a schedule. */
export function readSchedule(text: string): Reading | undefined {
  const phrase = new Phrase(normal(text));
  const [, zone] = phrase.take(String.raw`(utc|gmt|[a-z]+(?:/[\w+-]+)+)(?: time)?`) ?? [];
  const timezone = zone === undefined ? undefined : zoneNamed(zone);
  const span = phrase.take(String.raw`hourly|(?:every|each) (?:(\d{1,4}) ?)?(half (?:an )?)?(min(?:ute)?|hour)s?`);
  // "Every 10 Mondays" names no time of day.
  if (phrase.take(String.raw`(?:every|each) \d+`)) return undefined;
  const isMonthly = phrase.take('monthly|(?:every|each|the) month') !== undefined;
  const [, date] =
    (isMonthly && phrase.take(String.raw`(\d\d?(?=st|nd|rd|th)|first|last)(?:st|nd|rd|th)?(?: day)?`)) || [];
  const days = takeDays(phrase);
  const isWeekly = phrase.take('weekly|(?:every|each) week') !== undefined;
  const [, part] = phrase.take('(?:at )?(morning|afternoon|evening|night)(?:s|ly)?') ?? [];
  const isDaily = phrase.take('daily|(?:every|each) day') !== undefined || (part !== undefined && !days);
  const [, times] = phrase.take(`(?:at )?(${TIME}(?: (?:and )?(?:at )?${TIME})*)`) ?? [];
  if (!phrase.isSpent || (timezone === undefined) !== (zone === undefined)) return undefined;

  if (span) {
    const [, count = '1', half, unit = 'hour'] = span;
    if (isMonthly || isWeekly || part || times || (half && (unit !== 'hour' || count !== '1'))) return undefined;
    const schedule = half
      ? interval(30, 'minute', days)
      : interval(Number(count), unit === 'hour' ? unit : 'minute', days);
    return schedule && { schedule, timezone };
  }
  if (isMonthly ? days !== undefined || isWeekly : !(days ?? (isWeekly || isDaily))) return undefined;
  if (isWeekly && !days) return { question: 'On which day of the week?', lacks: 'day', timezone };
  if (isMonthly && !date) return { question: 'On which day of the month?', lacks: 'day', timezone };
  const day = { first: '1', last: 'L' }[date ?? ''] ?? (date ? String(Number(date)) : '*');
  if (Number(day) > 28 || day === '0')
    return {
      question: 'Not every month has that day. Say the schedule again, with a day up to the 28th, or the last day.',
      timezone,
    };
  if (!times) return { question: 'At what time?', lacks: 'time', timezone };

  const minutes = (times.match(new RegExp(TIME, 'g')) ?? []).map((time) => minuteOf(time, part) ?? NaN);
  const [first = NaN, ...others] = [...new Set(minutes)].sort((a, b) => a - b);
  if (minutes.includes(NaN))
    return { question: 'I am not sure which time that is. Give it as 5pm or 17:00.', lacks: 'time', timezone };
  if (others.some((minute) => minute % 60 !== first % 60))
    return {
      question: 'Several times must be the same minutes past the hour. At what times?',
      lacks: 'time',
      timezone,
    };
  const hours = [first, ...others].map((minute) => Math.floor(minute / 60));
  const when = isMonthly ? `month on ${day === 'L' ? 'its last day' : `day ${day}`}` : days ? daysInWords(days) : 'day';
  const words = `every ${when} at ${inWords(hours.map((hour) => `${twoDigits(hour)}:${twoDigits(first % 60)}`))}`;
  return { schedule: { cron: `${first % 60} ${hours.join()} ${day} * ${days?.join() ?? '*'}`, words }, timezone };
}

/** The phrase with a time or a day that was asked for. A time takes the place of one that was not understood. */
export function completed(partial: string, answer: string): string {
  const phrase = new Phrase(normal(partial));
  if (new RegExp(`^(?:at )?${TIME}(?: |$)`).test(normal(answer)))
    phrase.take(`(?:at )?${TIME}(?: (?:and )?(?:at )?${TIME})*`);
  return `${phrase.rest.replace('|', '')} ${answer}`;
}
