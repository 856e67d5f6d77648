// All that the rules know of English. Nothing here belongs to any one subject.
import { termsOf } from '../memory/terms.ts';

const setOf = (words: string): Set<string> => new Set(termsOf(words));

/** Words that shape a question and say nothing of its subject. */
export const LIGHT =
  setOf(`hi hey hello thanks thank tell know wonder explain remind want like just really exactly actually
  also currently usually normally get got give take make go need use find put happen come include offer provide
  someone somebody anyone anybody something anything one people person not no all much many out up off back ll ve re m d
  don doesn isn aren didn may might must allowed permitted able possible ok okay supposed required policy rule
  name called kind type sort available way per each`);

const SYNONYMS = `start begin open commence | end finish | close shut | buy purchase | keep kept retain store hold held save
  | ban prohibit forbid forbidden | delete remove erase | change update modify edit | send sent submit | fix repair
  | pay paid payment | approve approval authorise authorize | book reserve reservation | cancel cancellation
  | employee staff worker | child children kid | bike bicycle | car vehicle | phone telephone mobile | ill sick illness
  | vacation holiday leave pto | salary wage | manager boss supervisor | customer client | doctor physician gp
  | help support assistance | error fault failure | reimburse repay repaid reimbursement expense | lose lost
  | steal stolen theft | write wrote written | lead led head | choose chose chosen select | break broke broken
  | build built | sell sold | speak spoke spoken | wear worn | eat ate eaten | drive driven | bring brought
  | lend lent borrow loan | run ran operate | need require requirement | create found establish launch | photo picture image
  | exceed over above | below under | before ahead advance prior | new replacement replace | contact reach call
  | rubbish trash garbage waste | flat apartment | lift elevator | color colour | license licence | center centre`;

/** A term's family: itself, its irregular forms and its near synonyms. */
const FAMILIES = new Map<string, string[]>();
for (const family of SYNONYMS.split('|').map(termsOf)) {
  for (const term of family) FAMILIES.set(term, [...(FAMILIES.get(term) ?? []), ...family]);
}
export const familyOf = (term: string): string[] => FAMILIES.get(term) ?? [term];

const OPPOSITES =
  'start end | open close | before after | above below | first last | minimum maximum | arrive leave | buy sell'
    .split('|')
    .map((pair) => termsOf(pair).map(familyOf));

/** Terms whose presence shows that a sentence is about the other case. */
export const oppositesOf = (term: string): string[] =>
  OPPOSITES.flatMap(([one = [], other = []]) => (one.includes(term) ? other : other.includes(term) ? one : []));

/** Words of relation, which an answer often leaves unsaid. */
export const RELATIONS = setOf('after before during while until within over under above below through between');

const COUNT =
  '(?:\\d[\\d,.]*|\\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|dozen|half|once|twice|unlimited)\\b)';
const UNIT = '(?:second|minute|min|hour|day|night|week|fortnight|month|quarter|year)s?\\b';
const DAY = '\\b(?:mon|tues|wednes|thurs|fri|satur|sun|week)days?\\b|\\bweekends?\\b';
const MONTH =
  '\\b(?:january|february|march|april|june|july|august|september|october|november|december)\\b|\\d may\\b|\\b(?:in|of|until) may\\b|\\bmay \\d';
const CLOCK = '\\d:\\d\\d|\\d ?[ap]\\.?m\\b|\\b(?:noon|midday|midnight)\\b';
const SPAN = `(?:${COUNT}|\\ban?)[ -](?:\\w+ )?${UNIT}`;
const REPEAT = `\\b(?:every|each|once|twice)\\b[^.,]{0,20}(?:${UNIT}|${MONTH})|\\b(?:hour|dai|night|week|month|quarter|year|annual)ly\\b`;
const MONEY =
  '\\p{Sc} ?\\d|\\d ?(?:\\p{Sc}|%|p\\b|cents?|pence|dollars?|euros?|pounds?|usd|eur|gbp)|\\b(?:usd|eur|gbp) ?\\d|\\bfree\\b|\\bno charge';
const any = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'giu');

/** What a sentence must hold to answer each kind of question. A match counts only if it is not the question's own words. */
export const VALUES = {
  number: any(COUNT),
  money: any(MONEY, `(?:equals|is|of) ${SPAN}['’]`),
  size: any(
    `${COUNT} ?(?:[kcm]?m|[kmgt]b|k?g|lbs?|ft|mph|(?:kilo|centi|milli)?(?:met(?:re|er)|gram)s?|feet|inch(?:es)?|miles?|tonnes?|litres?|square|people|seats)\\b`,
  ),
  age: any(`${SPAN}[ -](?:old|of age)`, `\\b(?:aged?|under|over) ${COUNT}(?! ${UNIT})`),
  allowance: any(SPAN, `\\b(?:until|by) [^.,]{0,10}(?:${MONTH}|${DAY}|${CLOCK})`),
  year: any('\\b(?:19|20)\\d\\d\\b'),
  date: any(DAY, MONTH, '\\d{4}-\\d\\d-\\d\\d|\\d/\\d'),
  duration: any(
    `(?<!within )\\b${SPAN}`,
    '\\b(?:for life|lifetime|for ?ever|indefinitely)',
    `${COUNT} (?:characters|words|pages|metres|meters)`,
  ),
  frequency: any(REPEAT, `${COUNT} times`, `(?:on|every|each) (?:${DAY})`),
  clock: any(CLOCK),
  time: any(
    CLOCK,
    DAY,
    MONTH,
    REPEAT,
    '\\b(?:19|20)\\d\\d\\b',
    `\\b(?:after|within|at|in|until) ${SPAN}`,
    `${SPAN} (?:before|after|ahead|in advance)`,
    '\\b(?:immediately|as soon as)\\b',
  ),
  place: any(
    '\\b(?:at|in|on|to|from|under|beside|near|inside|outside|behind|opposite|via) (?!an? )(?:the |your |our )?(?:\\d+ )?\\p{L}+',
  ),
  name: /(?<=\S )\p{Lu}\p{Ll}+|^\p{Lu}\p{Ll}+(?= \p{Lu}| is\b)|(?<!\w)@\w+/gu,
  someone:
    /(?<=\S )\p{Lu}\p{L}+|(?<=^(?:\S+ ){0,3}|\b(?:by|to|your|with) (?:\S+ ){0,2})\p{L}{3,}(?:er|or|ist|ant|ian|ee)s?\b|\b(?:[Aa]dmin|[Ss]taff|[Tt]eam|[Ll]ead|[Hh]ead|[Bb]oard|[Dd]esk|[Aa]nyone|[Ee]veryone)/gu,
  phone: any('\\+?\\d[\\d ()-]{5,}\\d', '\\b(?:extension|ext\\.?|dial|call) \\d+'),
  email: any('\\w@\\w'),
  link: any('https?://', '\\w\\.(?:com|org|net|io|dev)\\b'),
  reason: any('\\b(?:because|since|so that|due to|in order to|to (?:prevent|avoid|ensure|protect|keep|reduce))\\b'),
  rule: any('\\b(?:only|cannot|can.t|may not|must|never|not allowed|not permitted|prohibited|forbidden)\\b'),
};
export type Kind = keyof typeof VALUES;

export const REFERS_BACK =
  /^(?:it|its|they|their|he|his|she|her|this|these|that|those|each(?= \w+s\b)|both|the (?:first|second|other|rest)|after that|otherwise|however|but)\b/i;
export const PAST = /\b(was|were|did)\b/i;
export const PERMISSION = /\b(allowed|permitted|prohibited|forbidden|banned|must not|may not|cannot|never)\b/i;

/** Wording that asks for a kind of value, first match first. What it matches need not be in the answer. */
export const ASKS: [RegExp, Kind][] = [
  [/\b(?:(?:tele)?phone|contact|mobile) number\b|(?<=^(?:what|which)\b.*)\bnumber\b(?! of)/i, 'phone'],
  [/\be-?mail address\b|(?<=^what\b.*['’]s )e-?mail\b/i, 'email'],
  [/(?<=^what\b.*)\b(?:url|link|website)\b/i, 'link'],
  [/\bhow (?:often|frequently)\b/i, 'frequency'],
  [/\bhow old\b|\bwhat age\b/i, 'age'],
  [/\bhow (?:long(?=.*\b(?:have|take|until|before)\b)|soon|quickly|far(?= ahead| in advance))\b/i, 'allowance'],
  [/\bhow long\b/i, 'duration'],
  [
    /\bhow much(?= (?:is|are|was|does|do|did|will|would|can|for|to)\b)|(?<=^what\b.*)\b(?:price|costs?|fee)\b/i,
    'money',
  ],
  [/\bhow (?:big|large|high|tall|wide|heavy|fast|far)\b/i, 'size'],
  [/\bhow (?:many times|many|much)\b/i, 'number'],
  [/(?<=^what\b.*)\b(?:(?:rate |size )?limit|size|length|rate|minimum|maximum|cap|amount)\b/i, 'number'],
  [/\bwhat time\b|(?<=^what\b.*)\b(?:opening )?hours\b/i, 'clock'],
  [/\b(?:what|which) year\b/i, 'year'],
  [/\b(?:what|which) (?:day|date|month)s?\b|(?<=^what\b.*)\bdates?\b/i, 'date'],
  [/^when\b|(?<=^what\b.*)\bdeadline\b/i, 'time'],
  [/^where\b|(?<=^what\b.*)\b(?:address|location)\b/i, 'place'],
  [/^who(?:['’]s| is| are| was)\b(?! \w+(?:ed|ible|ing)\b| in charge)|^who\b(?=.*\b(?:is|are)\W*$)/i, 'name'],
  [/^whom?\b/i, 'someone'],
  [/^why\b/i, 'reason'],
];

/** Words that a value of the kind says by itself: "$5" needs no "costs". */
export const IMPLIED: Partial<Record<Kind, Set<string>>> = {
  money: setOf('cost price fee charge pay paid'),
  number: setOf('limit size length rate minimum maximum cap amount times'),
  duration: setOf('last valid'),
  someone: setOf('talk speak ask contact charge responsible'),
  time: setOf('due deadline held'),
  place: setOf('located held based'),
};
